/* Sleeps until the profile may have changed: on the daemon's signals, or by the clock without one.
 */
#pragma once

#include "cli/cli.h"
#include "device/dev_watch.h"

struct profile_watch {
    hwprobe *context;
    hwprobe_watch *watch; /* NULL with --local, --root and --profile, or without the bus */
    struct dev_watch nodes;
    bool daemon_runs;
    bool always_poll;
    uint64_t daemon_due_back; /* a daemon that has just stopped is probably restarting */
};

#define PROFILE_WATCH_INIT                                                                         \
    {                                                                                              \
        .nodes.fd = -1                                                                             \
    }

/* Call it before the first look at the profile, so that no change is missed. */
int profile_watch_start(struct cli *cli, struct profile_watch *changes);
void profile_watch_clear(struct profile_watch *changes);

/* 1 if the profile may have changed since the last call. It does not wait. */
int profile_watch_read(struct profile_watch *changes);

/* 1 when it is time to look again; 0 at the deadline, which is on CLOCK_MONOTONIC. */
int profile_watch_wait(struct profile_watch *changes, uint64_t deadline);
