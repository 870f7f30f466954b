/* Google's Coral Edge TPU on PCI. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1ac1, 0x089a, 0x089a, "Google Coral Edge TPU" },
    { 0 },
};
// clang-format on

const struct driver driver_coral = {
    .vendor = "google",
    .kind = "ai_card",
    .name = "Google Coral Edge TPU",
    .modules = "apex",
    .out_of_tree = true,
    .pci_models = models,
    .class = "apex",
    .api = "edgetpu",
    .node = "/dev/apex_[0-9]*",
};
