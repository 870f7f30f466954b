client_sources += files(
  'advice.c',
  'process_limits.c',
  'build.c',
  'capture.c',
  'cpus.c',
  'device.c',
  'fit.c',
  'memory.c',
  'ram.c',
)
