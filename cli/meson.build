cli_sources = files(
  'accelerators.c',
  'check.c',
  'class.c',
  'cli.c',
  'describe.c',
  'profile_watch.c',
  'get.c',
  'help.c',
  'condition.c',
  'main.c',
  'monitor.c',
  'notify.c',
  'phrases.c',
  'profile.c',
  'screen.c',
  'sensors.c',
  'status.c',
  'topology.c',
  'wait.c',
)

# Each NAME is a `const struct verb verb_NAME`, with a row in help.c.
verbs = ['status', 'class', 'get', 'profile', 'describe', 'accelerators', 'sensors', 'check', 'wait',
  'monitor', 'topology']
cli_dependencies = []

subdir('live')
subdir('run')
subdir('health')
subdir('fleet')
subdir('snapshot')
subdir('diagnose')
subdir('record')
subdir('tuner')

configure_file(output: 'verbs.h', configuration: {'VERBS(X)': 'X(' + ') X('.join(verbs) + ')'})
