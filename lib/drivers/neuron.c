/* AWS's Inferentia and Trainium. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1d0f, 0x7064, 0x7067, "AWS Inferentia" },
    { 0x1d0f, 0x7164, 0x7164, "AWS Trainium" },
    { 0x1d0f, 0x7264, 0x7264, "AWS Inferentia2" },
    { 0x1d0f, 0x7364, 0x7364, "AWS Trainium2" },
    { 0x1d0f, 0x7564, 0x7565, "AWS Trainium3" },
    { 0 },
};
// clang-format on

const struct driver driver_neuron = {
    .vendor = "aws",
    .kind = "ai_card",
    .name = "AWS Neuron",
    .modules = "neuron neuron-driver",
    .out_of_tree = true,
    .pci_models = models,
    .pci_vendors = { 0x1d0f },
    .known_by_module = true,
    .class = "neuron_device",
    .api = "neuron",
    .node = "/dev/neuron[0-9]*",
    .dtypes = ALL_16_BIT,
    .data_center = true,
};
