client_sources += files(
  'advice.c',
  'process_limits.c',
  'build.c',
  'capture.c',
  'cpus.c',
  'device.c',
  'memory.c',
  'ram.c',
)
