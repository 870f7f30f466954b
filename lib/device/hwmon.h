/* Monitoring chips, of CPUs and of accelerators alike. */
#pragma once

#include "device/driver.h"
#include "device/sensor_reader.h"

/* Adds a sensor for each temperature. Returns whether one of them is a CPU package's. */
bool hwmon_read_channels(struct sensor_reader *reader, const struct chip_limits *chip,
                         const char *folder);
