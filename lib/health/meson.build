health_sources = files(
  'device_health.c',
  'health_state.c',
  'identity.c',
  'inventory.c',
  'observe.c',
  'report.c',
  'store.c',
)
