/* `health` and `findings` as they stand in a profile. */
#pragma once

#include "model/doc.h"

/* The subject of a finding that is about no one device. */
#define HEALTH_MACHINE "machine"

/* In order of badness. The first three are also the exit statuses that Nagios expects. */
enum health { HEALTH_UNKNOWN = -1, HEALTH_OK, HEALTH_DEGRADED, HEALTH_FAILED };

const char *health_name(enum health health);

/* What the key `health` of a profile or an accelerator says. */
enum health health_of(json_object *record);

/* What one finding makes of its subject. */
enum health health_of_finding(json_object *finding);

/*
 * Makes the `health` of an accelerator or a profile no better than its findings, and than its
 * devices' health. If nothing is known it stays unknown.
 */
int health_settle(json_object *record);

/* The findings of the machine and of its devices, worst and then oldest first. NULL: no memory. */
json_object *health_list_findings(json_object *profile);

/* By their code and subject. The second gives the first such finding of a list, or NULL. */
bool findings_are_same(json_object *one, json_object *other);
json_object *health_find_same(json_object *findings, json_object *wanted);

/* `id` is any spelling of its subject, that one's UUID or serial, or "all". */
bool finding_is_about(json_object *finding, const char *id);

/* Appends an event for each finding in the list `old` that is not in `new`. */
int health_add_cleared(json_object *events, json_object *old, json_object *new);

/* Appends the events that lead from one profile's health to the next's. `before` may be NULL. */
int health_add_changes(json_object *events, json_object *before, json_object *after);

/* It has not answered in time, and is picked last. `reading` is its own, or NULL. */
static inline bool accelerator_is_silent(json_object *device, json_object *reading)
{
    return doc_bool(device, "silent") || doc_bool(reading, "silent");
}

/* In exclusive mode, and with a process on it. */
static inline bool accelerator_is_occupied(json_object *device, json_object *reading)
{
    return doc_bool(device, "exclusive") && doc_get(reading, "mem_free_bytes") &&
           !doc_int(reading, "mem_free_bytes");
}
