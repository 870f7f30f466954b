/* Intel GPUs. */
#pragma once

#include "device/device.h"

void intel_describe(struct scan *scan, struct device *device);
