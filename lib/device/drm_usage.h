/*
 * Who is using one device. The result is a list of objects with "pid", and where they are known
 * "mem_bytes", "busy_percent", "command", "unit" and "container".
 */
#pragma once

#include "device/drm_clients.h"
#include "device/sampler.h"

/* The DRM clients of one device, as last read. A zeroed one has none. */
struct users {
    struct user *items;
    size_t count;
    uint64_t usec;
};

void users_clear(struct users *users);

/* Reads the clients behind `holders`, each once, and lists them by process. */
int users_read(struct users *users, const struct gauge *gauge, const struct holder *holders,
               size_t n_holders, json_object *processes);

/* Whether a second reading would tell a load. */
bool users_have_engines(const struct users *users);

/* The entry of this process, which is added if there is none. NULL without memory. */
json_object *users_entry(json_object *processes, int64_t pid);

/* Adds the names, and puts the process with most memory first. */
int users_describe(struct root *root, json_object *processes);
