/* Qualcomm's Cloud AI cards. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x17cb, 0xa080, 0xa080, "Qualcomm Cloud AI 080" },
    { 0x17cb, 0xa100, 0xa100, "Qualcomm Cloud AI 100" },
    { 0x17cb, 0xa110, 0xa110, "Qualcomm Cloud AI 200" },
    { 0 },
};
// clang-format on

const struct driver driver_qaic = {
    .vendor = "qualcomm",
    .kind = "ai_card",
    .name = "Qualcomm Cloud AI",
    .modules = "qaic",
    .pci_models = models,
    .pci_vendors = { 0x17cb },
    .known_by_module = true,
    .class = "accel",
    .api = "accel",
    .data_center = true,
    .firmware = "qcom/aic100 qcom/aic200",
};
