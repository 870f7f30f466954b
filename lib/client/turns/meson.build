client_sources += files(
  'claims.c',
  'jobs.c',
  'lock_table.c',
  'occupancy.c',
  'offers.c',
)
