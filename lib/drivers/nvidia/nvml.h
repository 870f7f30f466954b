/* NVIDIA's library as a tool, and the GPUs that only it sees. */
#pragma once

#include "device/device.h"

#define NVIDIA_GPUS_FOLDER "/proc/driver/nvidia/gpus"

enum { NVML_STATUS_VERSION_MISMATCH = 18 };

extern const struct tool nvml;

/* Tells the device's state what NVML has said. Without its nodes, a healthy GPU fails too. */
void nvml_testify(struct scan *scan, struct device *device, bool has_nodes);

bool nvml_has_lost(const struct device *device);
