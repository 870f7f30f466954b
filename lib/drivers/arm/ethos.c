/* Arm's Ethos-U NPUs. */
#include "device/drivers.h"

// clang-format off
static const struct soc_model models[] = {
    { "arm,ethos-u65", "Arm Ethos-U65" },
    { "arm,ethos-u85", "Arm Ethos-U85" },
    { 0 },
};
// clang-format on

const struct driver driver_ethos = {
    .vendor = "arm",
    .kind = "npu",
    .name = "Arm Ethos-U",
    .modules = "ethosu",
    .soc_models = models,
    .known_by_module = true,
    .class = "accel",
    .api = "accel",
};
