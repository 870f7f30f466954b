cli_sources += files(
  'clocks.c',
  'command.c',
  'json_stream.c',
  'merge.c',
  'processes.c',
  'record.c',
  'recorder.c',
  'timeline.c',
  'trace_reader.c',
  'trace_writer.c',
)
verbs += ['record']
pages += ['hwprobectl-record.1']
