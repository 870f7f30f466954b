/* Intel's Data Center GPU Max. */
#include "device/drivers.h"
#include "drivers/intel/health.h"
#include "drivers/intel/intel.h"
#include "drivers/intel/sample.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x8086, 0x0b69, 0x0b69 },
    { 0x8086, 0x0b6e, 0x0b6e },
    { 0x8086, 0x0bd4, 0x0bdb }, /* from 0be0 on they are Atoms */
    { 0 },
};
// clang-format on

const struct driver driver_intel_max = {
    .vendor = "intel",
    .kind = "gpu_discrete",
    .name = "Intel Data Center GPU Max",
    .modules = "",
    .gauges = &intel_max_gauges,
    .pci_models = models,
    .cure = "No mainline driver binds it: install Intel's out-of-tree i915, then run: sudo "
            "modprobe i915",
    .class = "drm",
    .care = &intel_care,
    .api = "drm",
    .dtypes = ALL_16_BIT " tf32 int8",
    .inner_links = 2,
    .describe = intel_describe,
};
