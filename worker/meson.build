worker_sources = files(
  'drm.c',
  'gaudi.c',
  'main.c',
  'nvml.c',
  'nvml_counters.c',
  'nvml_load.c',
  'nvml_mig.c',
  'nvml_processes.c',
  'thread.c',
  'xdna.c',
  'xpu_smi.c',
)
