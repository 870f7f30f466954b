/* What NVML says of a GPU's present use. */
#include "device/drm_usage.h"
#include "worker/nvml.h"

enum { MOST_PROCESSES = 1024, MOST_LOADS = 2048, LOAD_WINDOW_USEC = 1000000 };

struct gpu_processes {
    struct nvml_process items[MOST_PROCESSES];
    unsigned count, computing;
    bool known, refused;
};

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

static bool is_listed(const struct gpu_processes *all, const struct nvml_process *like)
{
    for (unsigned i = 0; i < all->count; i++)
        if (all->items[i].pid == like->pid && all->items[i].gpu_instance == like->gpu_instance)
            return true;
    return false;
}

/* A process that both computes and draws is in both lists, with the same memory. */
static void add_processes(void *gpu, bool computing, struct gpu_processes *all)
{
    struct nvml_process items[MOST_PROCESSES];
    unsigned count = MOST_PROCESSES;
    int status = computing ? NVML(DeviceGetComputeRunningProcesses_v2, gpu, &count, items)
                           : NVML(DeviceGetGraphicsRunningProcesses_v2, gpu, &count, items);

    all->refused |= status == NO_PERMISSION || status == TOO_SMALL;
    if (status != SUCCESS || count > MOST_PROCESSES)
        return;
    all->known = true;
    all->computing += computing ? count : 0;
    for (unsigned i = 0; i < count && all->count < MOST_PROCESSES; i++)
        if (!is_listed(all, &items[i]))
            all->items[all->count++] = items[i];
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

/* A job gets one instance, so what is free is that of the roomiest. False if MIG is off. */
static bool read_instances(struct query *query, void *gpu, struct gpu_processes *processes)
{
    struct nvml_memory whole = { 0 };
    unsigned enabled = 0, pending = 0, slots = 0;

    if (NVML(DeviceGetMigMode, gpu, &enabled, &pending) != SUCCESS || !enabled)
        return false;

    json_object *instances = json_object_new_array();
    sample_set_list(&query->sample, METRIC_INSTANCES, instances);
    NVML(DeviceGetMaxMigDeviceCount, gpu, &slots);
    for (unsigned i = 0; i < slots && i < MOST_MIG_INSTANCES; i++) {
        struct nvml_memory memory = { 0 };
        void *instance = NULL;

        if (NVML(DeviceGetMigDeviceHandleByIndex, gpu, i, &instance) != SUCCESS ||
            get_memory(instance, &memory) != SUCCESS)
            continue;
        add_instance(instances, i, &memory);
        whole = (struct nvml_memory){ whole.total + memory.total, MAX(whole.free, memory.free),
                                      whole.used + memory.used };
        add_processes(instance, true, processes);
    }
    set_use(&query->sample, &whole);
    return true;
}

/* Where the GPU has no memory of its own, only the processes tell its share of the machine's. */
static void set_shared_use(struct query *query, const struct gpu_processes *processes)
{
    unsigned long long used = 0;

    for (unsigned i = 0; i < processes->count; i++) {
        if (processes->items[i].bytes == UNKNOWN_BYTES)
            return;
        used += processes->items[i].bytes;
    }
    if (processes->known && !processes->refused)
        query_set(query, METRIC_MEM_USED, used);
}

/* One process may be in NVML's list several times, once for each MIG instance that it is on. */
static void list_processes(struct query *query, void *gpu, const struct gpu_processes *processes)
{
    struct nvml_process_load loads[MOST_LOADS];
    unsigned long long since = now_usec(CLOCK_REALTIME) - LOAD_WINDOW_USEC;
    unsigned count = MOST_LOADS;
    bool has_loads = processes->count &&
                     NVML(DeviceGetProcessUtilization, gpu, loads, &count, since) == SUCCESS &&
                     count <= MOST_LOADS;
    json_object *list = json_object_new_array();

    sample_set_list(&query->sample, METRIC_PROCESSES, list);
    for (const struct nvml_process *item = processes->items;
         item < processes->items + processes->count; item++) {
        json_object *entry =
            item->pid && item->pid <= INT32_MAX ? processes_entry(list, item->pid) : NULL;
        struct nvml_process_load newest = { 0 };

        for (unsigned j = 0; has_loads && j < count; j++)
            if (loads[j].pid == item->pid && loads[j].usec >= newest.usec)
                newest = loads[j];
        if (entry && item->bytes <= MOST_BYTES)
            doc_set_int(entry, "mem_bytes", doc_int(entry, "mem_bytes") + (int64_t)item->bytes);
        if (entry && has_loads && newest.cores <= 100)
            doc_set_int(entry, "busy_percent", newest.cores);
    }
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
    struct gpu_processes processes = { 0 };
    struct nvml_memory memory = { 0 };
    int status = SUCCESS;

    if (query->groups & GROUP_LOAD)
        read_levels(query, gpu);
    if (!read_instances(query, gpu, &processes)) {
        status = get_memory(gpu, &memory);
        add_processes(gpu, true, &processes);
        add_processes(gpu, false, &processes);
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
        list_processes(query, gpu, &processes);
    return status;
}
