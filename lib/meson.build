subdir('util')
subdir('log')
subdir('host')
subdir('device')
subdir('drivers')
subdir('health')
subdir('runtimes')
subdir('probe')
subdir('model')
subdir('client')
subdir('helper')
subdir('tuner')

# The daemon, the CLI and the shared library each take what they need from these.
util = static_library('util', util_sources, include_directories: includes,
  pic: true, gnu_symbol_visibility: 'hidden')
model = static_library('model', model_sources, include_directories: includes,
  dependencies: [json_c], link_with: util, pic: true, gnu_symbol_visibility: 'hidden')
probe = static_library('probe', log_sources, host_sources, device_sources, driver_sources,
  health_sources, runtimes_sources, probe_sources, include_directories: includes,
  dependencies: [json_c, libdl], link_with: model, pic: true, gnu_symbol_visibility: 'hidden')
client = static_library('client', client_sources, include_directories: includes,
  dependencies: client_dependencies, link_with: probe, pic: true, gnu_symbol_visibility: 'hidden')

symbol_list = join_paths(meson.current_source_dir(), 'client', 'libhwprobe.sym')
