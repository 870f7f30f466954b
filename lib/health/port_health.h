/* Judges the ports of a NIC against what they have been on this machine. */
#pragma once

#include "device/observations.h"
#include "health/device_health.h"

/* Also brings health->ports up to date. To be given the same sample again changes nothing. */
void port_health_check(struct device_health *health, const struct device *nic,
                       struct observations *seen);
