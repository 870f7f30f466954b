/* Why a device cannot be used, and what to type to change that. */
#pragma once

#include "device/device.h"

void diagnose_driver(struct scan *scan, struct device *device);
void diagnose_nodes(struct scan *scan, struct device *device);
