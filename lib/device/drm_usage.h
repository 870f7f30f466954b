/*
 * Who is using one device. The result is a list of objects with "pid", and where they are known
 * "mem_bytes", "busy_percent", "command", "unit" and "container".
 */
#pragma once

#include "device/drm_clients.h"
#include "device/sampler.h"

/* The DRM clients of one device, as last read. A zeroed one has none. */
struct drm_usage {
    struct drm_user *items;
    size_t count;
    uint64_t usec;
};

void drm_usage_clear(struct drm_usage *usage);

/* Reads the clients behind `holders`, each once, and lists them by process. */
int drm_usage_read(struct drm_usage *usage, const struct sampler *sampler,
                   const struct holder *holders, size_t n_holders, json_object *processes);

/* Whether a second reading would tell a load. */
bool drm_usage_has_engines(const struct drm_usage *usage);

/* The entry of this process, which is added if there is none. NULL without memory. */
json_object *processes_entry(json_object *processes, int64_t pid);

/* Adds the names, and puts the process with most memory first. */
int processes_describe(struct root *root, json_object *processes);
