project('hwprobe', 'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>= 0.53',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'prefix=/usr'])

cc = meson.get_compiler('c')
source_dir = meson.current_source_dir()
build_dir = meson.current_build_dir()
prefix = get_option('prefix')
bin_dir = join_paths(prefix, get_option('bindir'))
sbin_dir = join_paths(prefix, get_option('sbindir'))
libexec_dir = join_paths(prefix, get_option('libexecdir'), 'hwprobe')
sysconf_dir = join_paths(prefix, get_option('sysconfdir'))
data_dir = join_paths(prefix, get_option('datadir'))
doc_dir = join_paths(data_dir, 'doc', 'hwprobe')

wheel = get_option('wheel')

# For the files that name them.
paths = {'bin_dir': bin_dir, 'sbin_dir': sbin_dir, 'libexec_dir': libexec_dir}

libsystemd = dependency('libsystemd', version: '>= 245', required: get_option('bus'))
libudev = dependency('libudev', required: get_option('bus'))
libnl_genl = dependency('libnl-genl-3.0', include_type: 'system', required: get_option('bus'))
have_bus = libsystemd.found() and libudev.found() and (wheel or libnl_genl.found())

add_project_arguments(
  '-DHAVE_BUS=@0@'.format(have_bus.to_int()),
  '-DLIB_IN_PREFIX="@0@"'.format(get_option('libdir')),
  '-DLIBEXEC_IN_PREFIX="@0@"'.format(join_paths(get_option('libexecdir'), 'hwprobe')),
  '-D_GNU_SOURCE',
  '-DVERSION="@0@"'.format(meson.project_version()),
  '-DLIBEXEC_DIR="@0@"'.format(libexec_dir),
  '-DSYSCONF_DIR="@0@"'.format(sysconf_dir),
  cc.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wformat-security',
    # Callbacks take what they are given, and table rows leave out what does not apply.
    '-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wno-missing-braces'),
  language: 'c')

# meson-python takes only folders that it can map to pip's.
if wheel
  doc_dir = join_paths(get_option('datadir'), 'doc', 'hwprobe')
  libexec_dir = doc_dir
endif

json_c = dependency('json-c', version: '>= 0.13', include_type: 'system', static: wheel)
libdl = cc.find_library('dl', required: false)
threads = dependency('threads')

# The library and hwprobectl load libsystemd only when they use it.
client_dependencies = [json_c, libdl, threads, libsystemd.partial_dependency(compile_args: true)]

includes = include_directories('.', 'lib')

pages = []

subdir('lib')
subdir('worker')
subdir('python')

# A wheel has no links and no libexec, so there the helpers lie beside what starts them.
helper_dir = wheel ? get_option('bindir') : libexec_dir
library_place = wheel ? {'install_dir': python_package_dir} : {'version': '0.3.0'}

# Programs are made here, side by side, so that each finds the worker without being installed.
executable('hwprobe-worker', worker_sources, include_directories: includes, link_with: core,
  dependencies: [json_c, libdl, threads], install: true, install_dir: helper_dir)

libhwprobe = shared_library('hwprobe', link_whole: client, link_with: core,
  dependencies: client_dependencies, kwargs: library_place,
  link_args: ['-Wl,--version-script=' + symbol_list],
  link_depends: symbol_list, install: true)

subdir('cli')

# A wheel's hwprobectl holds ncurses. Under that library's soname, it is what its dlopen() finds.
ncurses_link_args = []
if wheel and (cc.find_library('ncursesw', static: true, required: false).found()
    and cc.find_library('tinfo', static: true, required: false).found())
  ncurses_link_args = ['-Wl,--whole-archive,-l:libncursesw.a,-l:libtinfo.a,--no-whole-archive',
    '-Wl,--export-dynamic,-soname,libncursesw.so.6']
endif

hwprobectl = executable('hwprobectl', cli_sources, include_directories: includes,
  dependencies: [client_dependencies, cli_dependencies], link_with: client,
  link_args: ncurses_link_args, gnu_symbol_visibility: 'hidden', install: true)

executable('hwprobe-cuda', cuda_sources, dependencies: libdl, install: true,
  install_dir: helper_dir)

if wheel
  subdir_done()
endif

install_headers('lib/client/hwprobe.h')
install_data('lib/client/example.c', install_dir: doc_dir)
import('pkgconfig').generate(name: 'hwprobe', filebase: 'hwprobe',
  description: 'What hardware this machine has, and whether it can be used',
  libraries: ['-L${libdir}', '-lhwprobe'])

if have_bus
  subdir('daemon')
  hwprobed = executable('hwprobed', daemon_sources, include_directories: includes,
    dependencies: [json_c, libsystemd, libudev, libnl_genl], link_with: core,
    install: true, install_dir: sbin_dir)
  # The settings are the administrator's files, so no install or upgrade writes one.
  install_data('daemon/hwprobe.conf', install_dir: join_paths(doc_dir, 'examples'))
  meson.add_install_script('sh', '-c', 'install -d "$DESTDIR$0"',
    join_paths(sysconf_dir, 'hwprobe', 'hwprobe.conf.d'))
  subdir('dbus')
  subdir('systemd')
  subdir('klog')
else
  subdir('systemd/completions')
endif
subdir('man')

if have_bus
  subdir('tests')
elif get_option('tests').enabled()
  error('The tests need the daemon, and so -Dbus=enabled.')
endif
