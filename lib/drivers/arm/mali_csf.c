/* Arm Mali GPUs with a command stream front end. */
#include "device/drivers.h"

// clang-format off
static const struct soc_model models[] = {
    { "arm,mali-valhall-csf", "Arm Mali (Valhall)" },
    { 0 },
};
// clang-format on

const struct driver driver_mali_csf = {
    .vendor = "arm",
    .kind = "gpu_integrated",
    .name = "Arm Mali",
    .modules = "panthor tyr",
    .quiet_files = QUIET_ALL,
    .totals_from_clients = true,
    .soc_models = models,
    .known_by_module = true,
    .class = "drm",
    .api = "drm",
    .node = "/dev/mali[0-9]*",
    .node_api = "kbase",
    .firmware = "arm/mali mali_csffw.bin",
};
