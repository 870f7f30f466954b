/* NVIDIA GPUs on PCI. */
#pragma once

#include "device/device.h"

/* Sets target and dtypes from a compute capability; 90 is 9.0. */
void nvidia_set_capability(struct device *device, int64_t capability);
