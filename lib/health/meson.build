health_sources = files(
  'checks.c',
  'device_health.c',
  'from_log.c',
  'health_state.c',
  'history.c',
  'inventory.c',
  'observe.c',
  'port_health.c',
  'report.c',
  'store.c',
)
