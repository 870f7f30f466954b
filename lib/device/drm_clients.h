/*
 * Which processes have a DRM or accel node open. Only links are read, which involves no driver.
 *
 * The first look is at every descriptor. A later one is at new processes and at a share of the
 * others, in turn, so that its cost does not grow with the machine.
 */
#pragma once

#include "util/root.h"

struct holder {
    int pid, fd;
    char node[16]; /* "renderD128" */
};

struct drm_clients {
    struct holder *holders; /* by pid */
    size_t n_holders;
    bool hidden; /* some processes are not ours to look into */

    struct known_process *known; /* by pid */
    size_t n_known;
    int last_in_turn; /* 0 when all have had theirs */
    int64_t newest_pid;
};

/* A zeroed one is empty. */
int drm_clients_take(struct drm_clients *clients, struct root *root);
void drm_clients_clear(struct drm_clients *clients);
