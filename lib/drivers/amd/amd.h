/* AMD's GPUs. */
#pragma once

#include "device/observations.h"
#include "device/sampler.h"

/* Its memory files wake nothing; the rest put off its suspend. */
void amd_sample(struct sampler *sampler);

/* The causes in the binary file gpu_metrics, as for METRIC_THROTTLED; -1 if it has none. */
int64_t amd_parse_causes(const unsigned char *table, size_t size, bool junction_is_hot);

/* Its error counters and bad pages, and what they show. */
void amd_sample_ras(struct sampler *sampler);
void amd_check(const struct device *device, struct observations *seen);
