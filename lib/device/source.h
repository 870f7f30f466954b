/*
 * One way to ask about a device, the kernel's driver or the vendor's library, and how that went.
 * Each has a status of its own, since readable sysfs does not bring back a card that its library
 * has lost. docs/architecture.md has the table from status to health and pick order.
 */
#pragma once

#include "device/sensors.h"
#include "model/reasons.h"
#include "model/sample.h"
#include "util/clock.h"
#include "util/text.h"

/* A sound driver can stall for many seconds while a large job ends. */
#define SOURCE_GIVE_UP_USEC (60 * USEC_PER_SEC)

/* From good to bad. */
enum status {
    STATUS_OK,
    STATUS_ASLEEP,
    STATUS_SKIPPED, /* its library is missing, cannot start, or refuses this caller */
    STATUS_TIMEOUT,
    STATUS_ERROR,
    STATUS_LOST,
};

/* How one request ended. */
struct outcome {
    enum status status;
    unsigned groups;
    struct moment began;
    enum cause cause; /* these two if the source itself names an error or a loss */
    const char *explanation;
    bool is_shared; /* what hung serves all its devices, so it says nothing against this one */
};

/* A zeroed one has not been asked. */
struct source {
    enum status status;
    enum cause cause;
    char explanation[TEXT_SIZE];
    struct sample latest;
    struct sensors sensors;
    json_object *ports;                 /* of a NIC, as ports_read() last gave them; or NULL */
    struct moment sampled[GROUP_COUNT]; /* when each group's last answered request began */

    /* Of the requests that have hung or crashed since the last that did not. */
    unsigned failures, failed_groups;
    uint64_t failing_since, retry_usec;
    bool failure_is_shared;
    int64_t held_worker; /* that the last of them was in */

    /* The monitor's. */
    unsigned wanted, awaited; /* groups: to be asked for, and that a caller waits for */
    bool quiet;               /* those are to be read without putting off its suspend */
    bool pending;             /* a request is under way... */
    bool silent;              /* ...and a client has stopped waiting for it */
    bool repeats;             /* what is wanted is the second of two reads of counters */
    bool was_asked, has_memory_sensor;
    uint64_t not_before, polled_usec, took_usec;
    unsigned facts_tries; /* while its facts are incomplete */
    uint64_t facts_retry_usec;
};

void source_clear(struct source *source);

/* `retry_usec` is how long a source that keeps hanging is left alone. */
void source_update(struct source *source, const struct outcome *outcome, uint64_t now,
                   uint64_t retry_usec);

/* Lost by its own word, and not merely for want of an answer. That makes its device unusable. */
static inline bool source_reports_loss(const struct source *source)
{
    return source->status == STATUS_LOST && source->cause != CAUSE_DRIVER_HANGS;
}

static inline struct moment source_sampled(const struct source *source, enum group group)
{
    return source->sampled[__builtin_ctz(group)];
}

/* The error or loss that it has reported, if any, as keys of a record; and back. */
int source_write_report(const struct source *source, json_object *record);
void source_read_report(struct source *source, json_object *record);
