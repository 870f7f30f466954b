programs += [
  'cli/run/test_claims',
  'cli/run/test_instances',
  'cli/run/test_picking',
  'cli/run/test_ps',
  'cli/run/test_queue',
  'cli/run/test_sharing',
  'cli/run/test_variables',
]
