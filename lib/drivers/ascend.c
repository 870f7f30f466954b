/* Huawei's Ascend cards. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x19e5, 0xa250, 0xa25f, .excluded = true }, /* Kunpeng's compression and crypto engines */
    { 0x19e5, 0xd100, 0xd100 },
    { 0x19e5, 0xd500, 0xd500 },
    { 0x19e5, 0xd800, 0xd80f },
    { 0 },
};
// clang-format on

const struct driver driver_ascend = {
    .vendor = "huawei",
    .kind = "ai_card",
    .name = "Huawei Ascend",
    .modules = "drv_pcie_host devdrv_device_driver",
    .out_of_tree = true,
    .pci_models = models,
    .pci_vendors = { 0x19e5 },
    .known_by_module = true,
    .cure = "Install Huawei's Ascend driver package and reboot; check with: npu-smi info",
    .api = "cann",
    .node = "/dev/davinci[0-9]*",
    .shared_nodes = "/dev/davinci_manager /dev/devmm_svm /dev/hisi_hdc",
    .data_center = true,
};
