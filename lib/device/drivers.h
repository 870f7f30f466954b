/* The table of drivers, and which of them a device belongs to. */
#pragma once

#include "device/driver.h"
#include "drivers/table.h"

#define DECLARE_DRIVER(name) extern const struct driver driver_##name;
DRIVERS(DECLARE_DRIVER)

/* Ends with NULL. */
extern const struct driver *const drivers[];

#define DRIVER_FOREACH(driver_)                                                                    \
    for (const struct driver *const *driver_##_at = drivers, *(driver_);                           \
         ((driver_) = *driver_##_at); driver_##_at++)

/* These give NULL if no row matches. `ret_driver` may be NULL. */
const struct pci_model *drivers_find_pci_model(unsigned vendor, unsigned device,
                                               const struct driver **ret_driver);
const struct soc_model *drivers_find_soc_model(const struct strv *compatible,
                                               const struct driver **ret_driver);

/* For a device that no model matches. NULL if it does not count. */
const struct driver *drivers_guess_pci(unsigned vendor, unsigned class, const char *module);
const struct driver *drivers_guess_soc(const char *module);

/* Whether a render or accel node proves that a device of this PCI vendor can compute. */
bool drivers_trust_node(unsigned vendor);

/* Our name for a PCI vendor, or "unknown". */
const char *drivers_vendor_name(unsigned vendor);

/* Of an accelerator in a profile; driver_unknown if nothing else fits. */
const struct driver *drivers_find(json_object *device);

/* Gives a device that was read from a profile its folder in sysfs, on whichever bus. */
void drivers_locate(struct root *root, struct device *device);
