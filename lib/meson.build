subdir('util')
subdir('log')
subdir('host')
subdir('device')
subdir('drivers')
subdir('health')
subdir('runtimes')
subdir('monitor')
subdir('model')
subdir('client')
subdir('tuner')

# The daemon, the CLI and the shared library each take what they need from these.
util = static_library('util', util_sources, include_directories: includes,
  c_args: '-ffunction-sections',
  pic: true, gnu_symbol_visibility: 'hidden')
model = static_library('model', model_sources, include_directories: includes,
  dependencies: [json_c], link_with: util, pic: true, gnu_symbol_visibility: 'hidden')
log_parsers = static_library('log', log_sources, include_directories: includes,
  link_with: util, pic: true, gnu_symbol_visibility: 'hidden')
core = static_library('core', host_sources, device_sources, driver_sources, health_sources,
  runtimes_sources, monitor_sources, include_directories: includes,
  dependencies: [json_c, libdl, threads], link_with: [model, log_parsers], pic: true,
  gnu_symbol_visibility: 'hidden')
client = static_library('client', client_sources, include_directories: includes,
  dependencies: client_dependencies, link_with: core, pic: true, gnu_symbol_visibility: 'hidden')

symbol_list = join_paths(meson.current_source_dir(), 'client', 'libhwprobe.sym')
