unit_dir = get_option('systemd_unit_dir')
if unit_dir == ''
  unit_dir = join_paths(prefix, 'lib', 'systemd', 'system')
endif

foreach unit : ['hwprobed.service', 'hwprobe-nvidia-nodes@.service']
  configure_file(input: unit + '.in', output: unit, install_dir: unit_dir, configuration: paths)
endforeach

# Users' managers have these too. Only the system's can order them after the daemon, and confine them.
gate_units = ['hwprobe-gates.service', 'hwprobe-gate@.service', 'hwprobe-device@.service',
  'hwprobe-working@.service']
user_unit_dir = join_paths(prefix, 'lib', 'systemd', 'user')

foreach unit : gate_units
  configure_file(input: unit + '.in', output: unit, install_dir: unit_dir, configuration: paths)
  install_data('system.conf', rename: '10-system.conf',
    install_dir: join_paths(unit_dir, unit + '.d'))
endforeach

executable('hwprobe-gates', 'gates.c', 'manager.c', include_directories: includes,
  dependencies: libsystemd, link_with: util, install: true, install_dir: libexec_dir)
install_data('hwprobe-nvidia-nodes', install_dir: libexec_dir, install_mode: 'rwxr-xr-x')
install_data('90-hwprobe.rules', install_dir: join_paths(prefix, 'lib', 'udev', 'rules.d'))
install_data('hwprobe.sysusers', rename: 'hwprobe.conf',
  install_dir: join_paths(prefix, 'lib', 'sysusers.d'))

pages += ['hwprobe-gate.8', 'hwprobe-nvidia-nodes.8']

subdir('completions')
subdir('export')
subdir('user')
