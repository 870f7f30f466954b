/* AMD's XDNA NPUs. */
#include "device/drivers.h"
#include "model/metrics.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1022, 0x1502, 0x1502, "AMD XDNA NPU" },
    { 0x1022, 0x17f0, 0x17f0, "AMD XDNA2 NPU" },
    { 0x1022, 0x17f2, 0x17f3 },
    { 0x1022, 0x1b0b, 0x1b0c },
    { 0 },
};
// clang-format on

static const struct backend ioctls = { "xdna", GROUP_LOAD, "amdxdna", .opens_node = true };

const struct driver driver_amd_npu = {
    .vendor = "amd",
    .kind = "npu",
    .name = "AMD NPU",
    .modules = "amdxdna",
    /* Of the 7040, 8040 and 200 series, the smallest and those that end in HX have none. */
    .processors = "*Ryzen AI *|*Ryzen * 7[689]40[UH]|*Ryzen * 7[689]40[UH] *|*Ryzen * "
                  "7[689]40HS*|*Ryzen * 8[689]4[05][UH]|*Ryzen * 8[689]4[05][UH] *|*Ryzen * "
                  "8[689]4[05]HS*|*Ryzen * 8[67]00G*|*Ryzen * 8700F*|*Ryzen * 2[3-7]0 *",
    .backend = &ioctls,
    .totals_from_clients = true,
    .pci_models = models,
    .pci_vendors = { 0x1022 },
    .known_by_module = true,
    .cure = "It needs Linux 6.14 or later; then run: sudo modprobe amdxdna",
    .class = "accel",
    .api = "accel",
    .name_file = "vbnv",
    .firmware = "amdnpu",
    .iommu_off = "amd_iommu=off iommu=off",
};
