/*
 * Lets a device fall asleep while somebody keeps asking about it.
 *
 * Each read restarts the driver's idle timer. So a device that may sleep and has been idle for a
 * few seconds and samples is left alone for longer than that timer. If it is still awake then,
 * something else is holding it, and it is read for a good while before the next try.
 */
#pragma once

#include "device/sampler.h"

enum access { ACCESS_READ, ACCESS_RESTING, ACCESS_ASLEEP };

/* A zeroed one is that of a device which has not been read. */
struct rest {
    uint64_t read_until; /* 0 while it is in use, or cannot sleep */
    uint64_t rest_until;
    unsigned reads;       /* since it was last in use or asleep */
    int64_t suspended_ms; /* its total when it was last read */
};

/* These two read only files that wake nothing and wait for no driver. */
enum access rest_access(const struct rest *rest, const struct gauge *gauge, uint64_t now);
void rest_note_read(struct rest *rest, const struct gauge *gauge, const struct gauges *gauges,
                    bool in_use, uint64_t now);
