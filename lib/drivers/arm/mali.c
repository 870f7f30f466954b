/* Arm Mali GPUs with a job manager. */
#include "device/drivers.h"
#include "device/soc.h"

// clang-format off
static const struct soc_model models[] = {
    { "arm,mali-4[05]0", .excluded = true }, /* Utgard cannot compute */
    { "arm,mali-valhall*", "Arm Mali (Valhall)" },
    { "arm,mali-bifrost", "Arm Mali (Bifrost)" },
    { "arm,mali-t*", "Arm Mali (Midgard)" },
    { "arm,mali-midgard" },
    { "*-mali" },
    { 0 },
};
// clang-format on

static void find_node(struct scan *scan)
{
    if (root_exists(scan->root, "/dev/mali0"))
        soc_add_lone_node(scan, &driver_mali, "mali0", "mali");
}

const struct driver driver_mali = {
    .vendor = "arm",
    .kind = "gpu_integrated",
    .name = "Arm Mali",
    .modules = "panfrost",
    .quiet_files = QUIET_ALL,
    .totals_from_clients = true,
    .soc_models = models,
    .known_by_module = true,
    .class = "drm",
    .api = "drm",
    .node = "/dev/mali[0-9]*",
    .node_api = "kbase",
    .enumerate = find_node,
};
