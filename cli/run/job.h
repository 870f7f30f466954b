/* What a command asks for, and getting it. */
#pragma once

#include "cli/run/candidates.h"

struct job {
    struct terms selector;
    size_t count;
    int claims; /* from claims_open(); -1 at first */

    /* Of the last look. */
    struct candidates candidates;
    json_object *unclaimed;
    json_object *chosen;
};

void job_clear(struct job *job);

/* From the command line, whose first `words` arguments are the selector. */
int job_read(struct cli *cli, size_t words, struct job *job);

/* These return 1 once `chosen` is set, and 0 if there are too few. The first claims nothing. */
int job_choose(struct cli *cli, struct job *job);
int job_claim(struct cli *cli, struct job *job);
int job_wait_and_claim(struct cli *cli, struct job *job, uint64_t deadline);

/* Why there were too few. Returns the message. */
const char *job_describe_lack(const struct job *job, struct error *words);
