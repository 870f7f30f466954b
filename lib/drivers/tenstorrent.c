/* Tenstorrent's cards. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1e52, 0x401e, 0x401e, "Tenstorrent Wormhole" },
    { 0x1e52, 0xb140, 0xb140, "Tenstorrent Blackhole" },
    { 0x1e52, 0xfaca, 0xfaca, "Tenstorrent Grayskull" },
    { 0 },
};
// clang-format on

const struct driver driver_tenstorrent = {
    .vendor = "tenstorrent",
    .kind = "ai_card",
    .name = "Tenstorrent card",
    .modules = "tenstorrent",
    .out_of_tree = true,
    .pci_models = models,
    .pci_vendors = { 0x1e52 },
    .pci_classes = PCI_ACCELERATORS,
    .known_by_module = true,
    .class = "tenstorrent",
    .api = "tenstorrent",
    .node = "/dev/tenstorrent/[0-9]*",
    .name_file = "tt_card_type",
    .data_center = true,
};
