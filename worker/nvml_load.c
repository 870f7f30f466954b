/* What NVML says of a GPU's present use. */
#include "worker/nvml.h"

static int get_memory(void *gpu, struct nvml_memory *memory)
{
    struct nvml_memory_v2 newer = { .version = NVML_VERSIONED(newer, 2) };

    if (NVML(DeviceGetMemoryInfo_v2, gpu, &newer) != SUCCESS)
        return NVML(DeviceGetMemoryInfo, gpu, memory);
    *memory = (struct nvml_memory){ newer.total, newer.free, newer.used };
    return SUCCESS;
}

static void set_use(struct sample *sample, const struct nvml_memory *memory)
{
    if (memory->total > MOST_BYTES || memory->used > memory->total ||
        memory->free > memory->total || !(memory->used || memory->free))
        return;
    sample_set(sample, METRIC_MEM_USED, (int64_t)memory->used);
    sample_set(sample, METRIC_MEM_FREE, (int64_t)memory->free);
}

static void add_instance(json_object *instances, unsigned index, const struct nvml_memory *memory)
{
    static const enum metric keys[] = { METRIC_INDEX, METRIC_MEM_SIZE, METRIC_MEM_USED,
                                        METRIC_MEM_FREE };
    json_object *record = json_object_new_object();
    struct sample own = { 0 };

    sample_set(&own, METRIC_INDEX, index);
    sample_set(&own, METRIC_MEM_SIZE, (int64_t)MIN(memory->total, (unsigned long long)INT64_MAX));
    set_use(&own, memory);
    if (doc_append(instances, record) < 0)
        return;
    FOREACH (metric, keys)
        sample_write(&own, *metric, record);
}

static bool shares_memory_with_earlier(const struct mig_instance *instances, int at)
{
    for (int i = 0; i < at; i++)
        if (instances[at].gpu_instance >= 0 &&
            instances[i].gpu_instance == instances[at].gpu_instance)
            return true;
    return false;
}

/* A job gets one instance, so what is free is that of the roomiest. False if MIG is off. */
static bool read_instances(struct query *query, void *gpu, struct gpu_processes *processes)
{
    struct mig_instance instances[MOST_MIG_INSTANCES];
    int count = nvml_list_instances(gpu, instances);
    struct nvml_memory whole = { 0 };

    if (count < 0)
        return false;

    json_object *list = json_object_new_array();
    sample_set_list(&query->sample, METRIC_INSTANCES, list);
    for (int i = 0; i < count; i++) {
        struct nvml_memory memory = { 0 };

        if (get_memory(instances[i].handle, &memory) != SUCCESS)
            continue;
        add_instance(list, instances[i].index, &memory);
        nvml_add_processes(instances[i].handle, instances[i].index, processes);
        if (!shares_memory_with_earlier(instances, i))
            whole = (struct nvml_memory){ whole.total + memory.total, MAX(whole.free, memory.free),
                                          whole.used + memory.used };
    }
    set_use(&query->sample, &whole);
    return true;
}

/* Where the GPU has no memory of its own, only the processes tell its share of the machine's. */
static void set_shared_use(struct query *query, const struct gpu_processes *processes)
{
    unsigned long long used = 0;

    for (size_t i = 0; i < processes->count; i++) {
        if (processes->items[i].bytes < 0)
            return;
        used += (unsigned long long)processes->items[i].bytes;
    }
    if (processes->known && !processes->refused)
        query_set(query, METRIC_MEM_USED, used);
}

static void read_levels(struct query *query, void *gpu)
{
    struct nvml_utilization utilization = { 0 };
    unsigned long long millijoules = 0;

    if (NVML(DeviceGetUtilizationRates, gpu, &utilization) == SUCCESS)
        query_set(query, METRIC_BUSY, utilization.cores);
    if (NVML(DeviceGetTotalEnergyConsumption, gpu, &millijoules) == SUCCESS)
        query_set(query, METRIC_ENERGY, millijoules);
    NVML_SET(query, METRIC_CLOCK, 1, DeviceGetClockInfo, gpu, GRAPHICS_CLOCK);
    NVML_SET(query, METRIC_MEM_CLOCK, 1, DeviceGetClockInfo, gpu, MEMORY_CLOCK);
    NVML_SET(query, METRIC_FAN_DRIVE, 1, DeviceGetFanSpeed, gpu);
    NVML_SET(query, METRIC_LINK_GEN, 1, DeviceGetCurrPcieLinkGeneration, gpu);
    NVML_SET(query, METRIC_LINK_WIDTH, 1, DeviceGetCurrPcieLinkWidth, gpu);
}

int nvml_read_load(struct query *query, void *gpu)
{
    cleanup(gpu_processes_clear) struct gpu_processes processes = { 0 };
    struct nvml_memory memory = { 0 };
    int status = SUCCESS;

    if (query->groups & GROUP_LOAD)
        read_levels(query, gpu);
    if (!read_instances(query, gpu, &processes)) {
        status = get_memory(gpu, &memory);
        nvml_add_processes(gpu, -1, &processes);
        if (status == SUCCESS)
            set_use(&query->sample, &memory);
        else if (status == NOT_SUPPORTED)
            set_shared_use(query, &processes);
    }

    query_set(query, METRIC_PROCESSES_HIDDEN, processes.refused);
    if (!processes.known)
        return status;
    query_set(query, METRIC_COMPUTE_PROCESSES, processes.computing);
    if (!processes.refused)
        query_set(query, METRIC_PROCESS_COUNT, processes.count);
    if (query->groups & GROUP_PROCESSES)
        nvml_list_processes(query, gpu, &processes);
    return status;
}
