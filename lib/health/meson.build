health_sources = files(
  'checks.c',
  'device_health.c',
  'health_state.c',
  'inventory.c',
  'observe.c',
  'report.c',
  'store.c',
)
