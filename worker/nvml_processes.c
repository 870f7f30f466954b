/* What NVML says of the processes on a GPU. */
#include "device/processes.h"
#include "worker/nvml.h"

/* Room for this many is tried first, and is added again for those that start between two calls. */
enum { SPARE_ROOM = 1024, MOST_PROCESSES = 1 << 20, LOAD_WINDOW_USEC = 1000000 };

void gpu_processes_clear(struct gpu_processes *all)
{
    free(all->items);
}

static int get_processes(void *handle, bool computing, unsigned *count, struct nvml_process *items)
{
    return !items      ? TOO_SMALL
           : computing ? NVML(DeviceGetComputeRunningProcesses_v2, handle, count, items)
                       : NVML(DeviceGetGraphicsRunningProcesses_v2, handle, count, items);
}

static void add_list(void *handle, int64_t instance, bool computing, struct gpu_processes *all)
{
    unsigned room = SPARE_ROOM, count = room;
    cleanup(freep) struct nvml_process *items = calloc(room, sizeof *items);
    int status = get_processes(handle, computing, &count, items);

    if (status == TOO_SMALL && count < MOST_PROCESSES) {
        free(items);
        count = room = count + SPARE_ROOM;
        status = get_processes(handle, computing, &count, items = calloc(room, sizeof *items));
    }
    all->refused |= status == NO_PERMISSION || status == TOO_SMALL;
    if (status != SUCCESS || count > room)
        return;

    all->known = true;
    all->computing += computing ? count : 0;
    for (unsigned i = 0; i < count && array_grow(&all->items, all->count, sizeof *all->items) == 0;
         i++)
        all->items[all->count++] =
            (struct gpu_process){ items[i].pid,
                                  items[i].bytes <= MOST_BYTES ? (int64_t)items[i].bytes : -1,
                                  instance, computing };
}

static int by_pid(const void *first, const void *second)
{
    const struct gpu_process *a = first, *b = second;

    int r = COMPARE(a->pid, b->pid);
    r = r ?: COMPARE(a->instance, b->instance);
    return r ?: b->computes - a->computes;
}

void nvml_add_processes(void *handle, int64_t instance, struct gpu_processes *all)
{
    size_t kept = 0;

    add_list(handle, instance, true, all);
    if (instance < 0)
        add_list(handle, instance, false, all);
    if (all->count)
        qsort(all->items, all->count, sizeof *all->items, by_pid);

    /* A process that both computes and draws is in both lists, with the same memory. */
    for (size_t i = 0; i < all->count; i++)
        if (!kept || all->items[i].pid != all->items[kept - 1].pid ||
            all->items[i].instance != all->items[kept - 1].instance)
            all->items[kept++] = all->items[i];
    all->count = kept;
}

static int by_pid_and_time(const void *first, const void *second)
{
    const struct nvml_process_load *a = first, *b = second;

    return COMPARE(a->pid, b->pid) ?: COMPARE(a->usec, b->usec);
}

/* Each process gets its newest sample. One that has none was idle. */
static void add_loads(void *gpu, json_object *list)
{
    unsigned room = 2 * ((unsigned)doc_length(list) + SPARE_ROOM), count = room, at = 0;
    cleanup(freep) struct nvml_process_load *loads = calloc(room, sizeof *loads);
    unsigned long long since = now_usec(CLOCK_REALTIME) - LOAD_WINDOW_USEC;

    if (!loads || NVML(DeviceGetProcessUtilization, gpu, loads, &count, since) != SUCCESS ||
        count > room)
        return;
    qsort(loads, count, sizeof *loads, by_pid_and_time);
    DOC_FOREACH (entry, list) {
        int64_t pid = doc_int(entry, "pid");
        unsigned percent = 0;

        for (; at < count && loads[at].pid <= pid; at++)
            percent = loads[at].pid == pid ? loads[at].cores : 0;
        if (percent <= 100)
            doc_set_int(entry, "busy_percent", percent);
    }
}

void nvml_list_processes(struct query *query, void *gpu, struct gpu_processes *all)
{
    json_object *list = json_object_new_array();

    sample_set_list(&query->sample, METRIC_PROCESSES, list);
    for (size_t i = 0; i < all->count; i++) {
        const struct gpu_process *item = &all->items[i];
        json_object *entry =
            item->pid && item->pid <= INT32_MAX ? processes_entry(list, item->pid) : NULL;

        if (!entry)
            continue;
        if (item->bytes >= 0)
            doc_set_int(entry, "mem_bytes", doc_int(entry, "mem_bytes") + item->bytes);
        doc_set_bool(entry, "compute", item->computes);
        if (item->instance >= 0)
            process_add_instance(entry, item->instance, item->bytes);
    }
    if (doc_length(list))
        add_loads(gpu, list);
}
