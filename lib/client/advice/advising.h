/* What the files that make up the advice share. */
#pragma once

#include "client/advice/ram.h"
#include "client/turns/offers.h"
#include "runtimes/variables.h"

enum fit { FIT_WHOLE, FIT_BUSY, FIT_SPLIT, FIT_OFFLOAD, FIT_CPU, FIT_NONE };

struct advising {
    json_object *machine;
    int64_t need_bytes; /* 0: any amount will do */
    struct offers offers;
    struct budget ram;

    const struct offer *best; /* by its hardware, so the build is for it; NULL for the CPU */
    struct plan build;

    enum fit fit;
    char fit_why[2 * TEXT_SIZE];
    json_object *chosen;       /* the parts to use, owned */
    const struct offer *first; /* of those; NULL for the CPU */
    json_object *device;       /* what is sure about that one, owned */
    struct variables variables;

    json_object *advice;
};

/* These run in this order. build.c: sets `best` and `build`. */
void advise_find_build(struct advising *advising);

/* fit.c: sets `fit`, `fit_why`, `chosen` and `first`. */
int advise_fit(struct advising *advising);

/* device.c: sets `device` and `variables`, and the keys that name the devices. */
int advise_device(struct advising *advising);

/* build.c: the keys `backend`, `torch_wheel`, `cuda_max`, `env`, `hint` and `dtype`. */
int advise_build(struct advising *advising);

/* cpus.c: the keys `threads` and `cpus`. */
int advise_cpus(struct advising *advising);

/* memory.c: the keys `memory_bytes`, `memory_free_bytes` and `ram_bytes`. */
int advise_memory(struct advising *advising);

/* Whether a server could use the device, through any API; and whether the build runs on it. */
bool advice_can_use(const struct offer *offer);
bool advice_covers(const struct advising *advising, const struct offer *offer);

/* A device that would serve if something were installed, or NULL. */
const struct offer *advice_hinted(const struct advising *advising);

/* What a process could have of it at most, and now. Each is negative if it is unknown. */
int64_t memory_most(const struct advising *advising, const struct offer *offer);
int64_t memory_room(const struct advising *advising, const struct offer *offer);
