/* Takes a machine, live or captured, to its profile. */
#pragma once

#include "host/memory.h"
#include "probe/context.h"

/*
 * Everything but thermal_state (see sensors.h) and the administrator's tags. -EAGAIN if a device
 * vanished while it was being read.
 */
int probe_machine(struct probe *probe, struct error *error, json_object **ret_profile);

/* The same, but takes all that is not about accelerators from `previous`. */
int probe_accelerators(struct probe *probe, struct error *error, json_object **ret_profile);

/* The same, with all but power_supply from `previous`. */
int probe_power_supply(struct probe *probe, struct error *error, json_object **ret_profile);
