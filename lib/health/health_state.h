/*
 * The books of a machine's health. It is told what the checks saw and what the kernel logged, and
 * is told the time; it reads nothing itself. report.h writes it into a profile, and store.h keeps
 * it on disk. A zeroed one is empty.
 */
#pragma once

#include "health/inventory.h"
#include "log/parsers.h"

enum log_reach { LOG_UNREAD, LOG_READ_IN_PART, LOG_READ };

struct health_state {
    bool remembers;   /* it is kept on disk, and so can miss a device */
    bool is_one_look; /* nobody will look again, so what has yet to last is shown as a notice */

    json_object *identity;
    struct device_health machine;
    struct inventory inventory;
    struct log_mark log_mark; /* in this boot */
    int64_t log_was_whole;    /* it has been read from this boot's first record */

    /* These are not saved. */
    enum log_reach log_reach;
    json_object *devices, *evidence; /* of the last look */
};

void health_state_clear(struct health_state *state);

int health_state_update(struct health_state *state, json_object *profile, json_object *evidence,
                        const struct config *config, struct moment now);

/* Returns 1 if it opened or cleared a finding, and 0 if at most a count changed. */
int health_state_add_log(struct health_state *state, const struct log_entry *entry,
                         int64_t wall_usec);

/* All that the kernel had kept has been read. */
void health_state_caught_up(struct health_state *state, bool from_boot);

/* `id` is an accelerator's id or bus id, "machine" or "all". How many it cleared, or -ENOENT. */
int health_state_acknowledge(struct health_state *state, const char *id);

/* When, by the steady clock, a finding will open if another look still sees it; or 0. */
int64_t health_state_next_debounce(const struct health_state *state);

static inline struct moment moment_now(void)
{
    return (struct moment){ (int64_t)now_usec(CLOCK_REALTIME), (int64_t)now_usec(CLOCK_MONOTONIC) };
}

/* When a record of the running kernel was logged, by the wall clock. */
static inline int64_t moment_of_record(const struct kmsg_record *record, struct moment now)
{
    return MAX(now.wall_usec - MAX(now.steady_usec - record->usec, 0), 0);
}
