worker_sources = files(
  'drm.c',
  'gaudi.c',
  'main.c',
  'nvml.c',
  'nvml_counters.c',
  'nvml_load.c',
  'thread.c',
  'xdna.c',
  'xpu_smi.c',
)
