/* One device's part in a sample: what its files, its clients and the helper say, put together. */
#pragma once

#include "device/driver.h"
#include "probe/readings/worker.h"

struct lane {
    struct lane *next;
    const struct driver *driver;
    const struct gauges *gauges;
    const struct tool *tool; /* whose session it asks; or NULL */
    json_object *device;
    const char *id; /* the device's */
    bool out_of_reach;
    struct rest rest;
    struct pass pass;
    struct worker worker;
    bool listed; /* in the present request */
    bool asked;  /* the helper has a question, of this round or an earlier, without an answer */

    /* This round. */
    enum access access;
    bool with_values, with_processes, quick;
    bool started, awaits_answer;
    struct pass_order order;
    json_object *answer; /* of the helper */
};

#define LANE_FOREACH(lane, first)                                                                  \
    for (struct lane * (lane) = (first); (lane); (lane) = (lane)->next)

static inline bool lane_is_within_reach(const struct lane *lane)
{
    return lane->listed && !lane->out_of_reach;
}

/* Its files are read by `worker`, if that has a way to start. NULL without memory. */
struct lane *lane_new(json_object *device, struct root *root, struct worker worker);
void lane_free(struct lane *lane);

/* Begins to read its files. Without a worker, lane_report() finishes that. */
int lane_start(struct lane *lane, const struct drm_clients *clients);

/* The reading, from what has come by now. */
int lane_report(struct lane *lane, const struct drm_clients *clients, json_object *reading);
