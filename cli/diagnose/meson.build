cli_sources += files(
  'doctor.c',
  'doctor_cdi.c',
  'doctor_cuda.c',
  'doctor_dma.c',
  'doctor_findings.c',
  'doctor_gates.c',
  'doctor_job.c',
  'doctor_limits.c',
  'doctor_settings.c',
  'doctor_setup.c',
  'doctor_sleep.c',
  'doctor_torch.c',
  'launch.c',
  'machine.c',
  'outside.c',
  'report.c',
  'report_doc.c',
  'report_environment.c',
  'report_print.c',
  'report_software.c',
  'report_topology.c',
  'scrub.c',
)
verbs += ['report', 'doctor']
pages += ['hwprobectl-report.1', 'hwprobectl-doctor.1']

# Programs that hwprobectl carries as text.
foreach name : ['job.c.in', 'list_packages.py', 'try_torch.py']
  cli_sources += custom_target(name + '.inc', input: name, output: name + '.inc', capture: true,
    command: list_bytes)
endforeach

cuda_sources = files('hwprobe_cuda.c')
