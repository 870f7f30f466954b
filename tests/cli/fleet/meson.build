programs += ['cli/fleet/test_advise', 'cli/fleet/test_export', 'cli/fleet/test_consumers']
programs += ['cli/fleet/test_cdi', 'cli/fleet/test_gres', 'cli/fleet/test_runtimes']
programs += ['cli/fleet/test_advise_builds', 'cli/fleet/test_runtimes_rocm', 'cli/fleet/test_odd',
  'cli/fleet/test_monitoring', 'cli/fleet/test_advise_fit']
