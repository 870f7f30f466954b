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
  'phrases.c',
  'profile.c',
  'screen.c',
  'sensors.c',
  'status.c',
  'topology.c',
  'wait.c',
)

# Each NAME is a `const struct verb verb_NAME`, with an entry in help.txt.
verbs = ['status', 'class', 'get', 'profile', 'describe', 'accelerators', 'sensors', 'check', 'wait',
  'monitor', 'topology']
cli_dependencies = []

# Writes the bytes of a file that hwprobectl carries as text, for an initialiser.
list_bytes = ['sh', '-c', 'od -An -v -tu1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@']
cli_sources += custom_target('help.txt.inc', input: 'help.txt', output: 'help.txt.inc',
  capture: true, command: list_bytes)

subdir('live')
subdir('run')
subdir('health')
subdir('fleet')
subdir('snapshot')
subdir('diagnose')
subdir('record')
subdir('tuner')

configure_file(output: 'verbs.h', configuration: {'VERBS(X)': 'X(' + ') X('.join(verbs) + ')'})
