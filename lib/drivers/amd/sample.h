#pragma once

#include "device/sampler.h"

extern const struct gauges amd_gauges;

/* The causes in the binary file gpu_metrics, as for METRIC_THROTTLED; -1 if it has none. */
int64_t amd_parse_causes(const unsigned char *table, size_t size, bool junction_is_hot);
