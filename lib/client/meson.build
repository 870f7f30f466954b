client_sources = files(
  'admin.c',
  'amend.c',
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
  'setup.c',
  'subscription.c',
  'watch.c',
)

subdir('advice')
