/* What an AMD GPU's ids tell of it. */
#pragma once

#include "device/device.h"

extern const struct pci_model amd_models[];

void amd_choose_module(const struct device *device, struct module_choice *choice);

/* Whether it is older than any GPU that amdgpu drives. */
bool amd_is_before_gcn(const struct device *device);

/* Old Radeons show a second function, for the second screen. */
bool amd_is_second_screen(const struct device *device);

/* Sets the name that it is sold under, if libdrm's list is installed and has it. */
void amd_read_marketing_name(struct scan *scan, struct device *device);
