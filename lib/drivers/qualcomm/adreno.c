/* Qualcomm's Adreno GPUs. */
#include "device/drivers.h"
#include "device/soc.h"

// clang-format off
static const struct soc_model models[] = {
    { "qcom,adreno" },
    { "qcom,kgsl-3d0" },
    { 0 },
};
// clang-format on

static void find_node(struct scan *scan)
{
    if (root_exists(scan->root, "/dev/kgsl-3d0"))
        soc_add_lone_node(scan, &driver_adreno, "kgsl-3d0", "kgsl-3d");
}

const struct driver driver_adreno = {
    .vendor = "qualcomm",
    .kind = "gpu_integrated",
    .name = "Qualcomm Adreno",
    .modules = "msm",
    .quiet_files = QUIET_ALL,
    .totals_from_clients = true,
    .soc_models = models,
    .class = "drm",
    .api = "drm",
    .node = "/dev/kgsl-3d0",
    .node_api = "kgsl",
    .node_parent = "msm*",
    .enumerate = find_node,
    .firmware = "qcom a300_pm4.fw",
};
