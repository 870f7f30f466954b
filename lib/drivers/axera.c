/* Axera's cards, which call themselves video devices. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1f4b, 0x0650, 0x0650, "Axera AX650" },
    { 0 },
};
// clang-format on

const struct driver driver_axera = {
    .vendor = "axera",
    .kind = "ai_card",
    .name = "Axera",
    .modules = "axcl_host ax_pcie_host_dev",
    .out_of_tree = true,
    .pci_models = models,
    .pci_vendors = { 0x1f4b },
    .pci_classes = PCI_ACCELERATORS,
    .api = "axcl",
    .shared_nodes = "/dev/axcl_host /dev/ax_mmb_dev /dev/msg_userdev",
};
