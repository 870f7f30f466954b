#include "runtimes/gpu_nodes.h"

#include "device/pm.h"
#include "util/number.h"

#define NVIDIA_GPUS "/proc/driver/nvidia/gpus"

struct cpuset gpu_nodes_among(struct root *root, const struct cpuset *without_cpus)
{
    struct cpuset owned = { 0 }, initiators;

    if (!cpuset_count(without_cpus))
        return owned;

    cleanup(strv_clear) struct strv gpus = root_list(root, NVIDIA_GPUS, "");
    STRV_FOREACH (gpu, &gpus) {
        cleanup(freep) char *status = NULL;
        char value[32];
        int64_t node;

        if (!pm_is_suspended(root, TEXT("/sys/bus/pci/devices/%s", gpu)) &&
            root_read_text(root, TEXT(NVIDIA_GPUS "/%s/numa_status", gpu), &status) == 0 &&
            text_field(status, "Node", ':', value, sizeof value) && parse_int(value, &node) == 0)
            cpuset_add(&owned, node);
    }
    /*
     * numa_status names one node, but a Grace GPU has more, for its MIG instances. Firmware lists
     * them as initiators, which plain memory such as CXL's is not.
     */
    if (cpuset_count(&owned) &&
        root_read_cpu_list(root, "/sys/devices/system/node/has_generic_initiator", &initiators) ==
            0)
        cpuset_unite(&owned, &initiators);
    cpuset_intersect(&owned, without_cpus);
    return owned;
}
