health_sources = files(
  'checks.c',
  'device_health.c',
  'from_log.c',
  'health_state.c',
  'inventory.c',
  'observe.c',
  'report.c',
  'store.c',
)
