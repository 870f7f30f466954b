/* NVIDIA's GPUs: NVML under its own driver, and hwmon under nouveau. */
#pragma once

#include "device/observations.h"

/* Sets target and dtypes from a compute capability; 90 is 9.0. */
void nvidia_set_capability(struct device *device, int64_t capability);

/* What NVML has said of a GPU's health. */
void nvidia_check(const struct device *device, struct observations *seen);

bool nvidia_is_joining_fabric(const struct sample *nvml);

/* mig.c: the keys of a card in MIG mode. `minor` is the N of /dev/nvidiaN, or -1. */
int nvidia_take_instances(struct device *device, int64_t minor);
