cli_sources += files('claims.c', 'job.c', 'claim_holder.c', 'candidates.c', 'pick.c', 'run.c')
verbs += ['run', 'env']
pages += ['hwprobectl-run.1']
