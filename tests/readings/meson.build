programs += [
  'readings/test_readings',
  'readings/test_readings_daemon',
  'readings/test_readings_exports',
  'readings/test_readings_npus',
  'readings/test_readings_nvml',
  'readings/test_readings_processes',
  'readings/test_status',
  'readings/test_top',
]
