/* Apple's GPUs. */
#include "device/drivers.h"

// clang-format off
static const struct soc_model models[] = {
    { "apple,agx-*" },
    { 0 },
};
// clang-format on

const struct driver driver_agx = {
    .vendor = "apple",
    .kind = "gpu_integrated",
    .name = "Apple AGX",
    .modules = "asahi",
    .soc_models = models,
    .known_by_module = true,
    .class = "drm",
    .api = "drm",
};
