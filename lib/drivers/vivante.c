/* Vivante GPUs and NPUs. */
#include "device/drivers.h"

// clang-format off
static const struct soc_model models[] = {
    { "vivante,gc" },
    { 0 },
};
// clang-format on

const struct driver driver_vivante = {
    .vendor = "vivante",
    .kind = "gpu_integrated",
    .name = "Vivante GC",
    .modules = "etnaviv",
    .soc_models = models,
    .class = "drm",
    .api = "drm",
    .node_parent = "etnaviv*",
    .listed_once = true,
};
