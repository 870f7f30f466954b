configure_file(input: 'hwprobe-klog@.service.in', output: 'hwprobe-klog@.service',
  install_dir: unit_dir, configuration: paths)
install_data('hwprobe-klog.socket', install_dir: unit_dir)

executable('hwprobe-klog', 'main.c', include_directories: includes, link_with: log_parsers,
  link_args: '-Wl,--gc-sections', install: true, install_dir: libexec_dir)

pages += ['hwprobe-klog.8']
