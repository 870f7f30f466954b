/* The list of the processes on one device. The keys are in hwprobectl-readings(1). */
#pragma once

#include "model/doc.h"
#include "util/root.h"

/* The last entry if it is of this process, else a new one: add them by pid. NULL without memory. */
json_object *processes_entry(json_object *processes, int64_t pid);

/* The same, but it also looks among the first `sorted`, which another source has added. */
json_object *processes_merge_entry(json_object *processes, size_t sorted, int64_t pid);

/* Notes that the process is on this instance of the card. Negative `bytes` are unknown. */
int process_add_instance(json_object *entry, int64_t index, int64_t bytes);

/* Adds the names, and puts the process with most memory first. */
int processes_describe(struct root *root, json_object *processes);
