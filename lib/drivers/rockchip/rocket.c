/* Rockchip's NPU under the mainline driver. */
#include "device/drivers.h"

// clang-format off
static const struct soc_model models[] = {
    { "rockchip,rk3588-rknn-core" },
    { 0 },
};
// clang-format on

const struct driver driver_rocket = {
    .vendor = "rockchip",
    .kind = "npu",
    .name = "Rockchip NPU",
    .modules = "rocket",
    .soc_models = models,
    .class = "accel",
    .api = "accel",
    .node_parent = "rknn*",
    .listed_once = true,
};
