host_sources = files(
  'arm_cores.c',
  'caches.c',
  'clusters.c',
  'cpu.c',
  'cpuinfo.c',
  'firmware.c',
  'host.c',
  'identity.c',
  'memory.c',
  'module_options.c',
  'modules.c',
  'supply.c',
)
