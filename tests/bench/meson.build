# Only scripts/bench runs it.
executable('measure', 'measure.c', '../support/uevent.c', include_directories: includes,
  dependencies: libsystemd)
shared_library('nvidia-ml', 'nvml_counter.c', soversion: 1, c_args: '-finstrument-functions',
  override_options: ['b_lto=false'])
