/* What the DRM clients of one device use of it. */
#pragma once

#include "device/drm_clients.h"
#include "device/processes.h"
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
