/* Qualcomm's Hexagon DSP, which has no device of its own. */
#include "device/drivers.h"
#include "device/nodes.h"
#include "device/soc.h"

/* The other DSPs are no NPUs. */
static void find_node(struct scan *scan)
{
    cleanup(strv_clear) struct strv misc = root_list(scan->root, "/sys/class/misc", "fastrpc-cdsp");

    if (misc.count || nodes_match_pattern(scan, &(struct device){ 0 }, driver_fastrpc.node))
        soc_add_lone_node(scan, &driver_fastrpc, "fastrpc-cdsp", "fastrpc");
}

const struct driver driver_fastrpc = {
    .vendor = "qualcomm",
    .kind = "npu",
    .name = "Qualcomm Hexagon NPU",
    .modules = "fastrpc",
    .api = "fastrpc",
    .node = "/dev/fastrpc-cdsp*",
    .enumerate = find_node,
};
