cli_sources += files('advise.c', 'cdi.c', 'export.c', 'facts.c', 'gres.c', 'nfd.c', 'odd.c',
  'prometheus.c', 'vllm_omni.c')
verbs += ['advise', 'export']
pages += ['hwprobectl-advise.1', 'hwprobectl-export.1']

install_data('../../docs/fleet/grafana-dashboard.json',
  '../../docs/fleet/hwprobe.rules.yml', '../../docs/fleet/subscribe.py',
  '../../docs/fleet/devices.py',
  install_dir: join_paths(doc_dir, 'examples'))
