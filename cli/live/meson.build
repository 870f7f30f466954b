cli_sources += files(
  'view.c',
  'job_words.c',
  'ps.c',
  'readings.c',
  'table.c',
  'top.c',
  'words.c',
)
verbs += ['readings', 'ps', 'top']
pages += ['hwprobectl-readings.1', 'hwprobectl-ps.1', 'hwprobectl-top.1']

# Only its header: terminal.c loads the library, so that no other verb has to.
ncurses = dependency('ncursesw', required: false, include_type: 'system')
cli_dependencies += declare_dependency(
  compile_args: '-DHAVE_NCURSES=@0@'.format(ncurses.found().to_int()),
  dependencies: ncurses.partial_dependency(includes: true))
if ncurses.found()
  cli_sources += files('board.c', 'draw.c', 'draw_charts.c', 'draw_devices.c', 'draw_jobs.c',
    'graph.c', 'keys.c', 'terminal.c')
endif
