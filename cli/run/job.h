/* Getting a command its devices. */
#pragma once

#include "cli/cli.h"
#include "cli/run/request.h"

void job_clear(struct job *job);

/* From the command line, whose first `words` arguments are the selector. */
int job_read(struct cli *cli, size_t words, struct job *job);

/* These return 1 once `count` devices are `chosen`, and 0 if there are too few. */
int job_choose(struct cli *cli, struct job *job);
int job_claim(struct cli *cli, struct job *job);

/* The variables that confine a program to the chosen devices, and that those need. */
int job_variables(const struct job *job, struct strv *variables);

/* lack.c: why there were too few, who has them, and how many are ahead. Returns the message. */
const char *job_describe_lack(struct job *job, struct error *words);

/* bind.c: confines this process to the CPUs near the chosen devices, and prefers their memory. */
void job_bind(const struct job *job);
