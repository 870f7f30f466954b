/* Adds up the samples of recorder.h for each accelerator, and finds the ones that the job used. */
#pragma once

#include "cli/record/processes.h"
#include "model/metrics.h"

struct usage {
    char id[128];                /* "" for the sensors that belong to no accelerator */
    json_object *device;         /* its latest record in the profile */
    json_object *first, *latest; /* its readings; `first` is from before the command started */

    bool has_own, has_others; /* processes of the job, and of others, were seen on it */
    bool is_taken;            /* by another's job, and not just by a desktop */
    bool has_risen;           /* its memory or load rose, and no visible process explains it */
    bool was_usable;          /* at any time of the run */
    bool is_hidden;           /* from the caller, by its rights or its variables */
    const char *evidence;     /* why it counts as used: "process", "given" or "totals"; or NULL */

    int64_t own_bytes, used_bytes; /* the peaks of the job's processes, and of all; or -1 */
    int64_t peak_mc;
    char peak_sensor[128];
    bool knows_heat, knows_causes, is_hot;
    uint64_t cause_usec[THROTTLE_COUNT],
        slowed_usec;                /* the second is for any cause, or while hot */
    uint64_t busy_usec, power_usec; /* the time for which each was known */
    double busy_sum, power_sum;     /* each times the microseconds it held */
    int64_t counter_mj, counted_mj; /* the second is -1 until two were read */
};

struct usages {
    const struct command *command;
    const struct processes *processes;
    struct usage *items;
    size_t count;
    uint64_t sample_usec;
};

#define USAGE_FOREACH(usage, all)                                                                  \
    for (struct usage * (usage) = (all)->items; (usage) && (usage) < (all)->items + (all)->count;  \
         (usage)++)

void usages_add_sample(struct usages *all, json_object *sample);

/* After the last sample. `view` is the first profile as the caller can use it, or NULL. */
void usages_finish(struct usages *all, json_object *view);
void usages_clear(struct usages *all);

/* One of the `devices` of the summary, without its findings. NULL without memory. */
json_object *usage_to_record(const struct usage *usage);
