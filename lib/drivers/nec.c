/* NEC's Vector Engines. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1bcf, 0x001c, 0x001c, "NEC Vector Engine" },
    { 0 },
};
// clang-format on

const struct driver driver_nec = {
    .vendor = "nec",
    .kind = "ai_card",
    .name = "NEC Vector Engine",
    .modules = "ve_drv",
    .out_of_tree = true,
    .pci_models = models,
    .pci_vendors = { 0x1bcf },
    .pci_classes = PCI_ACCELERATORS,
    .class = "ve",
    .api = "veos",
    .node = "/dev/ve[0-9]*",
    .data_center = true,
};
