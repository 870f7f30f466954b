/* Rockchip's NPU under the maker's driver. */
#include "device/drivers.h"
#include "device/soc.h"
#include "drivers/small_readings.h"

// clang-format off
static const struct soc_model models[] = {
    { "rockchip,*rknpu" },
    { 0 },
};
// clang-format on

static void find_node(struct scan *scan)
{
    if (root_exists(scan->root, "/dev/rknpu"))
        soc_add_lone_node(scan, &driver_rknpu, "rknpu", "RKNPU");
}

const struct driver driver_rknpu = {
    .vendor = "rockchip",
    .kind = "npu",
    .name = "Rockchip NPU",
    .modules = "rknpu RKNPU",
    .gauges = &rknpu_gauges,
    .soc_models = models,
    .known_by_module = true,
    .class = "drm",
    .api = "rknn",
    .node = "/dev/rknpu",
    .find = find_node,
};
