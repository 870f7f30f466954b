/* Hailo-10H, which has a driver of its own. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1e60, 0x45c4, 0x45c4, "Hailo-10H" },
    { 0 },
};
// clang-format on

const struct driver driver_hailo10 = {
    .vendor = "hailo",
    .kind = "ai_card",
    .name = "Hailo",
    .modules = "hailo1x_pci hailo1x",
    .out_of_tree = true,
    .pci_models = models,
    .class = "hailo1x",
    .api = "hailort",
    .node = "/dev/h1x-[0-9]* /dev/hailo[0-9]*",
    .firmware = "hailo/hailo10h hailo/hailo15 hailo/scu_fw.bin",
    .firmware_package = "HailoRT's PCIe driver package",
};
