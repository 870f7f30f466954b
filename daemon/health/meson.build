daemon_sources += files(
  'acknowledge.c',
  'kmsg_reader.c',
  'state_file.c',
  'health.c',
)
