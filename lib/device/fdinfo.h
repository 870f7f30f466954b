/* What /proc/PID/fdinfo/FD says of a DRM client. See the kernel's drm-usage-stats.rst. */
#pragma once

#include "util/base.h"

enum { MOST_ENGINES = 16 };

struct engine {
    char name[24];
    int64_t nsec;         /* these three are -1 where the driver has none */
    int64_t cycles;       /* that it was busy for... */
    int64_t total_cycles; /* ...out of these */
    int64_t capacity;     /* how many engines the name stands for */
};

struct client {
    int64_t id;
    char bus_id[32];     /* or "" */
    int64_t card_bytes;  /* in the card's own memory; -1 if unknown */
    int64_t total_bytes; /* there and in the machine's */
    struct engine engines[MOST_ENGINES];
    size_t n_engines;
};

/* False if the text is not a DRM client's. It cuts `text` up. */
bool fdinfo_parse(char *text, struct client *ret_client);

/*
 * The share of the last `usec` for which the client kept this engine busy, or -1. A counter that
 * has stepped back is put back to what it was.
 */
double fdinfo_engine_share(struct engine *engine, const struct client *before, uint64_t usec);
