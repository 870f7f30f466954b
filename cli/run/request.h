/* What a command asks for, and how each device stood at the last look. */
#pragma once

#include "client/turns/offers.h"
#include "model/term.h"

/* What the last look made of one offer. */
enum standing {
    STANDING_UNFIT,    /* it would not do, however free it were */
    STANDING_TAKEN,    /* it will do once others have finished */
    STANDING_PROMISED, /* it would do now, but an earlier waiter could use it */
    STANDING_FREE,
};

struct job {
    struct terms selector;
    size_t count;
    int64_t mem_bytes;  /* of --mem, or 0 */
    bool shares;        /* with jobs that `run` did not start */
    int64_t need_bytes; /* of free memory, by --mem or the selector; or 0 */
    const char *root_folder;
    bool has_warned; /* that there are no readings; a waiter looks many times */

    struct lock_table table; /* to look through. While it waits, this has its entry */
    struct entry waiter;     /* its ticket is 0 unless it waits */
    struct lock_table claim; /* has the entry of its claim */

    /* Of the last look. */
    struct offers offers;
    enum standing *standings; /* for each offer */

    const struct offer **chosen;
};

#define JOB_INIT                                                                                   \
    {                                                                                              \
        .table = LOCK_TABLE_INIT, .claim = LOCK_TABLE_INIT                                         \
    }

static inline enum standing job_standing(const struct job *job, const struct offer *offer)
{
    return job->standings[offer - job->offers.items];
}

/* How many stand at least as well as this. */
static inline size_t job_count(const struct job *job, enum standing least)
{
    size_t count = 0;

    OFFER_FOREACH (offer, &job->offers)
        count += job_standing(job, offer) >= least;
    return count;
}
