log_sources = files(
  'kmsg.c',
  'line.c',
  'parsers.c',
)
