programs += ['cli/diagnose/test_report', 'cli/diagnose/test_doctor', 'cli/diagnose/test_doctor_jobs', 'cli/diagnose/test_doctor_torch',
  'cli/diagnose/test_doctor_sleep', 'cli/diagnose/test_doctor_node']

shared_library('cuda', 'cuda_stand_in.c', include_directories: includes, link_with: util,
  soversion: 1)
