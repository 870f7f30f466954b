/* Weighs what the checks see of a device against what they saw before. `now` is wall time. */
#pragma once

#include "device/observations.h"
#include "health/device_health.h"

/* To be given the same observation again changes nothing. */
int observe_one(struct device_health *health, enum finding finding, const struct observation *seen,
                int64_t now);

/* `is_unused`: the device is not this machine's to use, so what held of it no longer counts. */
int observe_all(struct device_health *health, const struct observations *observations,
                bool is_unused, int64_t now);

/* `binding` is that of struct device, in a scan that began then. */
void observe_binding(struct device_health *health, int64_t binding, struct moment began,
                     int64_t now);
