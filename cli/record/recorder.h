#pragma once

#include <poll.h>

#include "cli/snapshot/own_monitor.h"
#include "device/dev_watch.h"

/*
 * Samples the machine without waiting for it, so that a sensor that hangs delays no
 * signal and no exit. It queues:
 *   samples   `monotonic_usec`, `sensors`, `readings`, `clocks`, `ram_available_bytes`,
 *             `profile`, and after a scan `daemon_profile`
 *   events    as the daemon gives them, with `type` and `monotonic_usec`
 */

enum { RECORDER_FDS = 3 };

struct recorder {
    /* Set by the caller. */
    struct cli *cli;
    uint64_t interval_usec;

    struct own_monitor own;
    struct dev_watch nodes;
    hwprobe_watch *watch; /* NULL with --local and --root */
    bool has_daemon;      /* which then gives the events */

    enum { RECORDER_PAUSED, RECORDER_SCANS, RECORDER_READS } phase;
    bool is_scanning; /* for this sample */
    uint64_t sample_due_usec, scan_due_usec;
    json_object *profile; /* at the last sample */
    char worst[128];      /* the sensor that set its thermal state */
    json_object *queue;   /* of samples and events, for the caller to empty */
    bool has_complained;
};

/* Gives the first sample some time to arrive, so that the trace shows the state before the run. */
int recorder_start(struct recorder *recorder);

/* Fills in what to poll. Returns when to call recorder_dispatch() in any case. */
uint64_t recorder_prepare(struct recorder *recorder, struct pollfd fds[RECORDER_FDS]);
void recorder_dispatch(struct recorder *recorder);

/* Takes a last sample, and gives that some time. False if it did not come. */
bool recorder_finish(struct recorder *recorder, bool has_failed);
void recorder_clear(struct recorder *recorder);
