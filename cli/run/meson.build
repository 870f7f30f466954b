cli_sources += files(
  'bind.c',
  'claim_holder.c',
  'job.c',
  'lack.c',
  'pick.c',
  'queue.c',
  'run.c',
  'waiter.c',
  'wakeup.c',
)
verbs += ['run', 'env']
pages += ['hwprobectl-run.1']
