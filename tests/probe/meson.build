programs += [
  'probe/test_access',
  'probe/test_bug_reports',
  'probe/test_compat',
  'probe/test_cpus',
  'probe/test_face_value',
  'probe/test_families',
  'probe/test_diagnose',
  'probe/test_nics',
  'probe/test_nvidia',
  'probe/test_runtime_facts',
  'probe/test_sensors',
  'probe/test_tables',
  'probe/test_trees',
  'probe/test_vendor_tools',
  'probe/test_verdicts',
  'probe/test_wsl',
]

shared_module('kernel-stand-in', 'kernel_stand_in.c', dependencies: libdl, name_prefix: '',
  override_options: ['b_sanitize=none'])
