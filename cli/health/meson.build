cli_sources += files('acknowledge.c', 'diff.c', 'health.c', 'history.c', 'inhibit.c', 'summary.c')
verbs += ['health', 'acknowledge', 'diff', 'history', 'inhibit']
pages += ['hwprobectl-health.1', 'hwprobectl-diff.1']

install_data('../../docs/fleet/hwprobe-slurm-check', install_dir: libexec_dir,
  install_mode: 'rwxr-xr-x')
install_data('../../docs/fleet/hwprobe-npd.json', install_dir: join_paths(doc_dir, 'examples'))
