/* The PCIe links and error counters along a device's path. */
#pragma once

#include "device/sampler.h"

/* Sets its pci_path. It wakes nothing. */
void pcie_find_path(struct root *root, struct device *device);

/* The rest read the configuration space, and are only for a device that is awake. */

/* 1 if its registers read as all ones, 0 if they do not, and -ENODATA if they cannot be read. */
int pcie_is_off_the_bus(struct root *root, const struct device *device);
#define PCIE_OFF_THE_BUS "its PCI registers read as all ones"

/* Sets pcie_gen and pcie_width to the most that the narrowest hop on the way allows. */
void pcie_read_best_link(struct root *root, struct device *device);

/* The link to its slot as it runs now. */
void pcie_sample_link(struct sampler *sampler);

/* Its AER counters, and whether a link is narrower than both of its ends allow. */
void pcie_sample_counters(struct sampler *sampler);

/* How many hops, from the device up, count errors that are this device's. */
size_t pcie_error_hops(const struct device *device);

/* A card that narrows its link while idle is held to its full width from this load. */
enum { PCIE_BUSY_PERCENT = 50 };
