/* Accelerators on the PCI bus. */
#pragma once

#include "device/scan.h"

void pci_find(struct scan *scan);

/* Nodes whose device is not on the bus, or not linked to it, as in trees made by hand. */
void pci_find_unlinked(struct scan *scan);

/* For a function whose own files do not say what it is, and that a driver knows to be its GPU. */
struct device *pci_add_display(struct scan *scan, const char *bus_id, unsigned vendor);

/* Reads what may be read of a device in its present state. */
void pci_read_state(struct scan *scan, struct device *device);
