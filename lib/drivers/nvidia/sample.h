#pragma once

#include "device/sampler.h"

extern const struct gauges nvidia_gauges, tegra_gauges;
