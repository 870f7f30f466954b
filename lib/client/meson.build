client_sources = files(
  'bus.c',
  'caller.c',
  'context.c',
  'decode.c',
  'inbox.c',
  'last_findings.c',
  'libsystemd.c',
  'local.c',
  'needs.c',
  'questions.c',
  'readings.c',
  'record.c',
  'remote.c',
  'runtime_devices.c',
  'setup.c',
  'subscription.c',
  'watch.c',
)

subdir('advice')
subdir('turns')
