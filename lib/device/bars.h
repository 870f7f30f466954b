/* A PCI device's windows into memory. */
#pragma once

#include "device/scan.h"

/* 0 if it has no such BAR, or that has no address. */
int64_t bars_size(struct scan *scan, const struct device *device, int bar);

/* The number of a BAR that the device has and that nobody found room for, or -1. */
int bars_find_unassigned(struct scan *scan, const struct device *device);
