/* Keeps the monitor's devices in step with a profile, and each one's sources with its binding. */
#pragma once

#include "monitor/state.h"

/*
 * `scanned` has the scan's own record of each device, by id. For a profile from elsewhere it is
 * NULL. Returns 1 if a device came, went or was bound anew.
 */
int device_list_update(struct monitor *monitor, json_object *profile, json_object *scanned);

/* Takes the device at this place out of the list. */
void device_list_remove(struct monitor *monitor, size_t index);
