/* What the checks saw of a chart, weighed against what they saw before. */
#pragma once

#include "health/device_health.h"

/* `result` is the chart's part of the evidence (see checks.h), which was begun at `began_usec`. */
int sightings_take(struct device_health *health, json_object *result, int64_t began_usec,
                   struct moment now);

/* One condition, as checkup_state() would give it. */
int sightings_take_state(struct device_health *health, enum finding finding, int64_t level,
                         const char *detail, struct moment now);
