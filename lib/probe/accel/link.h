/* The PCIe link between a device and the CPU. Reading it wakes the device. */
#pragma once

#include "device/device.h"

/* Sets pcie_gen and pcie_width to the most that the narrowest hop on the way allows. */
void link_read(struct scan *scan, struct device *device);
