/* The hooks for a device whose driver's row says all that there is to know. */
#pragma once

#include "device/sampler.h"
#include "device/scan.h"

void probe_plain(struct scan *scan, struct device *device);

/* Shared memory, devfreq and the link. */
void sample_plain(struct sampler *sampler);
