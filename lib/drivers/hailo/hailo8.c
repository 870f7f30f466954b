/* Hailo-8. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1e60, 0x2864, 0x2864, "Hailo-8" },
    { 0 },
};
// clang-format on

const struct driver driver_hailo8 = {
    .vendor = "hailo",
    .kind = "ai_card",
    .name = "Hailo",
    .modules = "hailo_pci hailo",
    .out_of_tree = true,
    .pci_models = models,
    .pci_vendors = { 0x1e60 },
    .pci_classes = PCI_ACCELERATORS,
    .class = "hailo_chardev",
    .api = "hailort",
    .node = "/dev/hailo[0-9]*",
    .firmware = "hailo/hailo8_fw.bin",
    .firmware_package = "HailoRT's PCIe driver package (hailofw on Raspberry Pi OS)",
};
