/* A card's MIG instances, as the profile has them. */
#include "drivers/nvidia/nvidia.h"
#include "model/instances.h"

/* The driver numbers what is in mig-minors in this order, after two capabilities of its own. */
enum { FIRST_MINOR = 3, GPU_INSTANCES = 15, MINORS_PER_INSTANCE = 9, MOST_COMPUTE_INSTANCES = 8 };

/* A process needs the card's node, and the capabilities of its GPU instance and compute instance.
 */
static int set_nodes(json_object *instance, json_object *listed, int64_t card_minor)
{
    int64_t group = doc_int(listed, "gpu_instance"), member = doc_int(listed, "compute_instance");

    if (!doc_get(listed, "gpu_instance") || !doc_get(listed, "compute_instance") ||
        card_minor < 0 || card_minor > UINT8_MAX || group < 0 || group >= GPU_INSTANCES ||
        member < 0 || member >= MOST_COMPUTE_INSTANCES)
        return 0;

    int minor = (int)(FIRST_MINOR + (card_minor * GPU_INSTANCES + group) * MINORS_PER_INSTANCE);
    return doc_set(instance, "nodes",
                   doc_new_words(TEXT("/dev/nvidia%d /dev/nvidia-caps/nvidia-cap%d "
                                      "/dev/nvidia-caps/nvidia-cap%d",
                                      (int)card_minor, minor, minor + 1 + (int)member)));
}

static int add_instance(struct device *device, json_object *listed, int64_t share, int64_t minor)
{
    json_object *instance = instance_add(device->extras, device->id, doc_int(listed, "index"));
    int r = doc_set_int(instance, "mem_bytes", doc_int(listed, "mem_bytes") ?: share)
                ?: doc_set_known_string(instance, "uuid", doc_string(listed, "uuid"))
                ?: doc_set_known_int(instance, "compute_units", doc_int(listed, "compute_units"));

    if (r == 0 && doc_get(listed, "gpu_instance"))
        r = doc_set_int(instance, "gpu_instance", doc_int(listed, "gpu_instance"));
    return r ?: set_nodes(instance, listed, minor);
}

int nvidia_take_instances(struct device *device, int64_t minor)
{
    const struct sample *facts = device_facts(device);
    bool enabled = sample_get(facts, METRIC_MIG_ENABLED);
    int64_t count = sample_get(facts, METRIC_MIG_INSTANCES);
    int r =
        facts->known[METRIC_MIG_ENABLED] ? doc_set_bool(device->extras, "mig_enabled", enabled) : 0;

    if (!enabled || !facts->known[METRIC_MIG_INSTANCES])
        return r;

    /* Where NVML did not give the instances' sizes, an equal share is the safe guess. */
    int64_t share = count ? device->mem_bytes / count : 0;
    r = r ?: doc_set_int(device->extras, "mig_instances", count)
        ?: doc_set_int(device->extras, "partition_mem_bytes",
                       count ? sample_get(facts, METRIC_MIG_MEM_SIZE) ?: share : 0);

    /* Nothing but its UUID chooses an instance. */
    DOC_FOREACH (listed, sample_list(facts, METRIC_MIG_DEVICES))
        if (!doc_get(listed, "uuid"))
            return r;
    DOC_FOREACH (listed, sample_list(facts, METRIC_MIG_DEVICES))
        r = r ?: add_instance(device, listed, share, minor);
    return r;
}
