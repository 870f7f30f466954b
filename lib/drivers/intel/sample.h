#pragma once

#include "device/sampler.h"

extern const struct gauges intel_gauges, intel_max_gauges;
