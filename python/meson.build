python = import('python').find_installation(
  required: get_option('wheel') ? true : get_option('python'))
if not python.found()
  subdir_done()
endif

python.install_sources(
  'hwprobe/__init__.py',
  'hwprobe/_errors.py',
  'hwprobe/_events.py',
  'hwprobe/_library.py',
  'hwprobe/_metrics.py',
  'hwprobe/_probe.py',
  'hwprobe/_records.py',
  'hwprobe/py.typed',
  subdir: 'hwprobe', pure: not get_option('wheel'))

python_package_dir = python.get_install_dir(pure: false, subdir: 'hwprobe')
