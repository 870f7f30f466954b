python = import('python').find_installation(
  required: get_option('wheel') ? true : get_option('python'))
if not python.found()
  subdir_done()
endif

python.install_sources(
  'hwprobe/__init__.py',
  'hwprobe/_errors.py',
  'hwprobe/_events.py',
  'hwprobe/_forks.py',
  'hwprobe/_library.py',
  'hwprobe/_probe.py',
  'hwprobe/_records.py',
  'hwprobe/_tables.py',
  'hwprobe/py.typed',
  subdir: 'hwprobe', pure: true)

# ctypes needs no one Python's ABI. meson-python tags a wheel py3-none if its only native files
# outside the pure folder are programs.
python_package_dir = python.get_install_dir(pure: true, subdir: 'hwprobe')

if wheel
  # The library's own: a package cannot tell where pip has put its programs.
  executable('hwprobe-worker', worker_sources, include_directories: includes, link_with: core,
    dependencies: [json_c, libdl, threads], install: true, install_dir: python_package_dir)

  # The notices of what is linked in.
  foreach name : ['json-c', 'ncurses']
    notice = '/usr/share/doc/lib@0@-dev/copyright'.format(name)
    if import('fs').exists(notice)
      python.install_sources(configure_file(input: notice, output: 'LICENSE.' + name, copy: true),
        subdir: 'hwprobe', pure: true)
    endif
  endforeach
endif
