programs += [
  'health/test_health_checks',
  'health/test_health_daemon',
  'health/test_health_failures',
  'health/test_health_false_alarms',
  'health/test_health_fleet',
  'health/test_health_history',
  'health/test_health_inhibit',
  'health/test_health_input',
  'health/test_health_unknown',
  'health/test_health_log',
  'health/test_health_memory',
  'health/test_health_nvml',
  'health/test_health_ports',
  'health/test_health_time',
  'health/test_health_verbs',
]

shared_library('nvml-health', 'nvml_health_stand_in.c', name_prefix: '')
shared_library('kmsg-stand-in', 'kmsg_stand_in.c', name_prefix: '', dependencies: libdl,
  override_options: ['b_sanitize=none'])
