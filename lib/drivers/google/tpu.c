/* Google's Cloud TPUs. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1ae0, 0x0027, 0x0027, "Google TPU v2 / v3" },
    { 0x1ae0, 0x005e, 0x005e, "Google TPU v4" },
    { 0x1ae0, 0x0062, 0x0062, "Google TPU v5p" },
    { 0x1ae0, 0x0063, 0x0063, "Google TPU v5e" },
    { 0x1ae0, 0x006f, 0x006f, "Google TPU v6e" },
    { 0x1ae0, 0x0076, 0x0076, "Google TPU 7x" },
    { 0 },
};
// clang-format on

const struct driver driver_tpu = {
    .vendor = "google",
    .kind = "ai_card",
    .name = "Google TPU",
    .modules = "vfio-pci",
    .pci_models = models,
    .pci_vendors = { 0x1ae0 },
    .cure = "Start the machine from a TPU image, or bind it with: sudo driverctl set-override "
            "ADDRESS vfio-pci",
    .api = "tpu",
    .node = "/dev/accel[0-9]*",
    .dtypes = "fp32 bf16",
    .data_center = true,
    .works_through_vfio = true,
};
