/* Broadcom's VideoCore V3D. */
#include "device/drivers.h"
#include "drivers/small_readings.h"

// clang-format off
static const struct soc_model models[] = {
    { "brcm,bcm2835-v3d", .excluded = true }, /* VideoCore IV cannot compute */
    { "brcm,cygnus-v3d", .excluded = true },
    { "brcm,vc4-v3d", .excluded = true },
    { "brcm,*-v3d" },
    { 0 },
};
// clang-format on

const struct driver driver_v3d = {
    .vendor = "broadcom",
    .kind = "gpu_integrated",
    .name = "Broadcom VideoCore V3D",
    .modules = "v3d",
    .gauges = &v3d_gauges,
    .soc_models = models,
    .known_by_module = true,
    .class = "drm",
    .api = "drm",
};
