/* The drivers whose readings are a few files each. */
#pragma once

#include "device/sampler.h"

extern const struct gauges amd_npu_gauges, intel_npu_gauges, rknpu_gauges, v3d_gauges, gaudi_gauges;
extern const struct gauges devfreq_gauges; /* Mali and Adreno, whose load only their clients tell */
