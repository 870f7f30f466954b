/* How much of a device others have, from its reading and its claims. */
#pragma once

#include "client/turns/claims.h"

struct occupancy {
    bool is_claimed;
    bool is_claimed_whole;
    bool has_outsider;    /* a compute job that `run` did not start takes it */
    int64_t others_bytes; /* in use, and neither by a visible process nor by a claim's */
    int64_t room;         /* for a newcomer; negative if that is unknown */
    int64_t room_later;   /* the same once the claims have ended */
};

struct occupancy_facts {
    json_object *device, *reading; /* the reading may be NULL */
    const struct claims *claims;   /* on it */
    const struct claims *sharing;  /* those, and the claims on instances with the same memory */
    struct root *processes;        /* where its processes are; may be NULL */
    bool drives_display;
};

struct occupancy occupancy_find(const struct occupancy_facts *facts);

static inline bool occupancy_is_taken(const struct occupancy *occupancy)
{
    return occupancy->is_claimed || occupancy->has_outsider;
}

/* Whether its totals are high enough that only its processes can tell if it is taken. */
bool occupancy_needs_processes(json_object *device, json_object *reading);

/* Whether a process of a reading is a compute job, and not a part of somebody's desktop. */
bool process_is_job(json_object *process, json_object *device, bool drives_display);
