/* One pass over a device's files and clients, with what it needs of the last to give rates. */
#pragma once

#include "device/drm_usage.h"
#include "probe/readings/rest.h"

enum pass_parts {
    PASS_QUIET_FILES = 1 << 0,
    PASS_WAKING_FILES = 1 << 1,
    PASS_CLIENTS = 1 << 2,
    PASS_HASTY = 1 << 3, /* no second pass, and so perhaps no rates */
};

struct pass_order {
    unsigned parts;
    struct holder *holders; /* of its nodes */
    size_t n_holders;
};

struct pass {
    const struct gauges *gauges;
    struct gauge gauge;
    struct users users;
    unsigned last_parts;
    uint64_t last_usec; /* 0 unless the last met counters */
    bool needs_second;

    /* The result. */
    struct sample sample;
    json_object *processes; /* NULL if they are not known */
};

void pass_clear(struct pass *pass);

/* A first sample of counters takes two passes, and the second call waits for the time between. */
void pass_begin(struct pass *pass, const struct pass_order *order);
void pass_finish(struct pass *pass, const struct pass_order *order);
