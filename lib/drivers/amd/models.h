/* What an AMD GPU's ids tell of it. */
#pragma once

#include "device/scan.h"

extern const struct pci_model amd_models[];

void amd_choose_module(const struct device *device, struct module_choice *choice);

/* The GPUs that are older than any that amdgpu drives. */
extern const struct id_range amd_before_gcn[];

/* Sets the name that it is sold under, if libdrm's list is installed and has it. */
void amd_read_marketing_name(struct scan *scan, struct device *device);
