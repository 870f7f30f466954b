cli_sources += files(
  'clocks.c',
  'command.c',
  'faults.c',
  'json_stream.c',
  'merge.c',
  'processes.c',
  'receipt.c',
  'record.c',
  'recorder.c',
  'timeline.c',
  'trace_reader.c',
  'trace_writer.c',
  'usage.c',
)
verbs += ['record']
pages += ['hwprobectl-record.1']
