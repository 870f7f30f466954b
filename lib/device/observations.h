/*
 * What the latest samples show of a device's health, as a driver's `check` hook says it. A check
 * only says what is seen, and lib/health decides what that amounts to. Of what could not be read,
 * it says nothing.
 */
#pragma once

#include "device/device.h"
#include "model/findings.h"

/* Corrected errors a minute. A sound part has a few a day, and a failing one has thousands. */
enum { USUAL_ERROR_LIMIT = 100 };

enum observation_kind {
    OBSERVED_NOTHING,
    OBSERVED_STATE,   /* a condition that holds while `level` is above 0 */
    OBSERVED_TOTAL,   /* a counter of errors of which one is too many */
    OBSERVED_PART,    /* the same, read only in part, so that less than before is no recovery */
    OBSERVED_RATE,    /* a counter of errors that matter only at `limit` a minute */
    OBSERVED_SUPPLY,  /* too few of something: fewer than `limit`, or than there were */
    OBSERVED_REFUTED, /* proof that what the log said earlier is over */
};

struct observation {
    enum observation_kind kind;
    int64_t level, limit;
    int minutes;     /* in which a rate has to reach its limit, if more than one */
    bool is_certain; /* it will not pass by itself, so it need not last first */
    char detail[320];
    struct moment began; /* of the request that saw it */
};

struct observations {
    const struct devices *devices; /* all of the machine's */
    bool is_live;        /* so the samples are newer than the lines of the log before them */
    struct moment began; /* of those that are added next */
    const char *lacks;   /* a word for the profile's `unchecked`, or NULL */
    int64_t
        uptime; /* any count that grows while the device runs, and starts again at a reset; or 0 */
    struct observation items[FINDING_COUNT];
};

static inline void observe(struct observations *observations, enum finding finding,
                           enum observation_kind kind, int64_t level, int64_t limit,
                           const char *detail)
{
    struct observation *item = &observations->items[finding];

    *item = (struct observation){ kind, level, limit, .began = observations->began };
    TEXT_COPY(item->detail, level > 0 && detail ? detail : "");
}

static inline void observe_state(struct observations *observations, enum finding finding,
                                 int64_t level, const char *detail)
{
    observe(observations, finding, OBSERVED_STATE, level, 0, detail);
}

/* A metric of the sample, if that is known. */
static inline void observe_metric(struct observations *observations, enum finding finding,
                                  enum observation_kind kind, const struct sample *sample,
                                  enum metric metric, int64_t limit, const char *detail)
{
    if (sample->known[metric])
        observe(observations, finding, kind, sample_get(sample, metric), limit, detail);
}
