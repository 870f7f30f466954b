/* Cambricon MLUs. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0xcabc, 0x0000, 0xffff },
    { 0 },
};
// clang-format on

const struct driver driver_cambricon = {
    .vendor = "cambricon",
    .kind = "ai_card",
    .name = "Cambricon MLU",
    .modules = "cambricon-drv cambricon_drv",
    .out_of_tree = true,
    .pci_models = models,
    .api = "cnrt",
    .node = "/dev/cambricon_dev[0-9]*",
    .shared_nodes = "/dev/cambricon_ctl",
    .data_center = true,
};
