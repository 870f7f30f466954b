cli_sources += files('capture.c', 'extras.c', 'kernel_log.c', 'own_monitor.c',
   'scrub.c', 'snapshot.c', 'store.c')
verbs += ['snapshot']
pages += ['hwprobectl-snapshot.1']
