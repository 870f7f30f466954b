/* The sensors that belong to no accelerator: the CPUs' chips and counters, and thermal zones. */
#pragma once

#include "device/sensor_reader.h"

/* `bus_ids` are those of the accelerators, whose chips it leaves alone. */
void host_sensors_read(struct sensor_reader *reader, const struct strv *bus_ids,
                       const struct cpuset *online);
