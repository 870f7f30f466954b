/* The MIG instances of a GPU. */
#include "worker/nvml.h"

int nvml_list_instances(void *gpu, struct mig_instance instances[MOST_MIG_INSTANCES])
{
    unsigned enabled = 0, pending = 0, slots = 0, group = 0;
    int count = 0;

    if (NVML(DeviceGetMigMode, gpu, &enabled, &pending) != SUCCESS)
        return MIG_IS_UNKNOWN;
    if (!enabled)
        return MIG_IS_OFF;
    if (NVML(DeviceGetMaxMigDeviceCount, gpu, &slots) != SUCCESS)
        return MIG_IS_UNKNOWN;

    for (unsigned i = 0; i < slots && i < MOST_MIG_INSTANCES; i++) {
        void *handle = NULL;

        if (NVML(DeviceGetMigDeviceHandleByIndex, gpu, i, &handle) == SUCCESS)
            instances[count++] = (struct mig_instance){
                handle, i,
                NVML(DeviceGetGpuInstanceId, handle, &group) == SUCCESS ? (int64_t)group : -1
            };
    }
    return count;
}

/* Returns its size, or 0. */
static int64_t describe(const struct mig_instance *instance, json_object *list)
{
    json_object *record = json_object_new_object();
    struct nvml_attributes attributes = { 0 };
    struct nvml_memory memory = { 0 };
    char uuid[97] = "";
    unsigned number;

    if (doc_append(list, record) < 0)
        return 0;
    doc_set_int(record, "index", instance->index);
    if (NVML(DeviceGetUUID, instance->handle, uuid, sizeof uuid - 1) == SUCCESS)
        doc_set_known_string(record, "uuid", uuid);
    if (instance->gpu_instance >= 0)
        doc_set_int(record, "gpu_instance", instance->gpu_instance);
    if (NVML(DeviceGetComputeInstanceId, instance->handle, &number) == SUCCESS)
        doc_set_int(record, "compute_instance", number);
    if (NVML(DeviceGetAttributes_v2, instance->handle, &attributes) == SUCCESS)
        doc_set_known_int(record, "compute_units", attributes.multiprocessors);
    if (NVML(DeviceGetMemoryInfo, instance->handle, &memory) != SUCCESS ||
        memory.total > MOST_BYTES)
        return 0;
    doc_set_known_int(record, "mem_bytes", (int64_t)memory.total);
    return (int64_t)memory.total;
}

/* An administrator can change these at any time, and nothing announces it. */
void nvml_read_mig(struct query *query, void *gpu)
{
    struct mig_instance instances[MOST_MIG_INSTANCES];
    int count = nvml_list_instances(gpu, instances);
    int64_t largest = 0;

    if (count != MIG_IS_UNKNOWN)
        query_set(query, METRIC_MIG_ENABLED, count >= 0);
    if (count < 0)
        return;

    json_object *list = json_object_new_array();
    sample_set_list(&query->sample, METRIC_MIG_DEVICES, list);
    for (int i = 0; i < count; i++) {
        int64_t size = describe(&instances[i], list);

        largest = MAX(largest, size);
    }
    sample_set(&query->sample, METRIC_MIG_INSTANCES, count);
    sample_set(&query->sample, METRIC_MIG_MEM_SIZE, largest);
}
