cli_sources += files(
  'bind.c',
  'claim_holder.c',
  'doorbell.c',
  'job.c',
  'lack.c',
  'pick.c',
  'queue.c',
  'run.c',
  'waiter.c',
)
verbs += ['run', 'env']
pages += ['hwprobectl-run.1']
