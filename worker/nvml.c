/* NVML's start, and what it says of a GPU's facts and heat. */
#include "worker/nvml.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "drivers/nvidia/install.h"
#include "monitor/protocol.h"
#include "util/pci_address.h"
#include "worker/thread.h"

enum { MOST_PEERS = 72 };

struct nvml_functions nvml;
static int start_status = NO_LIBRARY;

static void start(void)
{
#define ROW(name, ...) { "nvml" #name, (void **)&nvml.name },
    static const struct {
        const char *name;
        void **address;
    } functions[] = { NVML_FUNCTIONS(ROW) };
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY)
                        ?: dlopen("/usr/lib/wsl/lib/libnvidia-ml.so.1", RTLD_LAZY);

    for (size_t i = 0; !library && i < NVIDIA_PRIVATE_FOLDERS; i++)
        library = dlopen(TEXT("%s/libnvidia-ml.so.1", nvidia_library_folders[i]), RTLD_LAZY);
    if (!library)
        return;
    FOREACH (function, functions)
        *function->address = dlsym(library, function->name);
    start_status = nvml.Init_v2 ? nvml.Init_v2() : NO_FUNCTION;
}

/* The GPUs in NVML's order, which are asked for once: each start of one may take seconds. */
static struct gpu_list {
    unsigned count;
    struct gpu_entry {
        void *handle; /* or NULL */
        char bus_id[32];
        atomic_bool is_done; /* until then the others are not to be read */
    } items[LIMIT_ACCELERATORS];
    atomic_uint n_done;
    _Atomic uint64_t progress_usec;
} gpus;

static void *open_gpu(void *userdata)
{
    /* It starts with the address as a string; the rest is room for any version's fields. */
    _Alignas(8) char pci[PCI_INFO_ROOM] = "";
    struct gpu_entry *entry = userdata;

    if (NVML(DeviceGetHandleByIndex_v2, (unsigned)(entry - gpus.items), &entry->handle) != SUCCESS)
        entry->handle = NULL;
    else if (NVML(DeviceGetPciInfo_v3, entry->handle, pci) == SUCCESS)
        bus_id_parse(TEXT("%.16s", pci), entry->bus_id);
    gpus.progress_usec = now_usec(CLOCK_MONOTONIC);
    entry->is_done = true;
    gpus.n_done++;
    return NULL;
}

static void open_gpus(void)
{
    NVML(DeviceGetCount_v2, &gpus.count);
    gpus.count = MIN(gpus.count, (unsigned)LIMIT_ACCELERATORS);
    gpus.progress_usec = now_usec(CLOCK_MONOTONIC);
    for (unsigned i = 0; i < gpus.count; i++)
        worker_start_thread(open_gpu, &gpus.items[i]);
}

/* One that hangs is left out before the request's own time is up, so that it costs the others
 * nothing. */
static void await_gpus(struct query *query)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint64_t patience = (uint64_t)doc_int(query->call->request, "timeout_usec") / 4 * 3;

    query_step(query, STEP_DEVICE);
    pthread_once(&once, open_gpus);
    for (unsigned seen = 0, pause = 50;
         gpus.n_done < gpus.count && now_usec(CLOCK_MONOTONIC) < gpus.progress_usec + patience;
         pause = MIN(2 * pause, 20000U)) {
        if (seen != gpus.n_done)
            query_step(query, STEP_DEVICE);
        seen = gpus.n_done;
        usleep(pause);
    }
    query_step(query, "");
}

/* A GPU that is lost cannot give its address, and keeps the one that its place in the list had. */
static void read_cards(struct query *query)
{
    json_object *before = sample_list(device_facts(query->device), METRIC_CARDS);
    json_object *cards = json_object_new_array();

    await_gpus(query);
    for (unsigned i = 0; i < gpus.count; i++) {
        const struct gpu_entry *entry = &gpus.items[i];
        const char *last = json_object_get_string(doc_at(before, i)) ?: "";

        doc_append(cards, doc_new_string(entry->is_done && *entry->bus_id ? entry->bus_id : last));
    }
    sample_set_list(&query->sample, METRIC_CARDS, cards);
}

/* Where each of a GPU's links that are up leads. */
struct remotes {
    unsigned count;
    char bus_ids[MOST_LINKS][32];
};

/* False for a card without NVLink. If one link leads to a switch, all do. */
static bool read_remotes(void *gpu, struct remotes *remotes)
{
    struct links links = nvml_find_links(gpu);
    unsigned type = 0;

    if (links.up &&
        NVML(DeviceGetNvLinkRemoteDeviceType, gpu, (unsigned)__builtin_ctzll(links.up), &type) ==
            SUCCESS &&
        type == REMOTE_IS_SWITCH) {
        remotes->count = (unsigned)__builtin_popcountll(links.up);
        return true;
    }
    for (unsigned link = 0; link < MOST_LINKS; link++) {
        _Alignas(8) char pci[PCI_INFO_ROOM] = "";

        if (links.up >> link & 1 &&
            NVML(DeviceGetNvLinkRemotePciInfo_v2, gpu, link, pci) == SUCCESS)
            bus_id_parse(TEXT("%.16s", pci), remotes->bus_ids[remotes->count++]);
    }
    return links.known;
}

static int64_t count_links(const struct remotes *remotes, const char *bus_id)
{
    int64_t count = 0;

    for (unsigned i = 0; i < remotes->count; i++)
        count += *bus_id && streq(remotes->bus_ids[i], bus_id);
    return count;
}

/* Links that lead to no GPU lead to switches, and each then serves every peer. */
static json_object *new_peer(const struct remotes *remotes, const char *bus_id)
{
    json_object *peer = json_object_new_object();
    int64_t to_gpus = 0;

    for (unsigned i = 0; i < gpus.count; i++)
        to_gpus += gpus.items[i].is_done ? count_links(remotes, gpus.items[i].bus_id) : 0;
    doc_set_string(peer, "bus_id", bus_id);
    if (remotes->count)
        doc_set_int(peer, "links", to_gpus ? count_links(remotes, bus_id) : remotes->count);
    return peer;
}

/* Behind a switch the remote device of a link is no GPU, so each pair is asked about too. */
static void read_peers(struct query *query, void *gpu)
{
    struct remotes remotes = { 0 };
    unsigned state = 0;

    /* Without NVLink no other card has to be started. */
    if (!read_remotes(gpu, &remotes))
        return;

    await_gpus(query);

    json_object *peers = json_object_new_array();
    sample_set_list(&query->sample, METRIC_PEERS, peers);
    for (unsigned i = 0; i < MIN(gpus.count, (unsigned)MOST_PEERS); i++) {
        void *other = gpus.items[i].is_done ? gpus.items[i].handle : NULL;

        if (other && other != gpu &&
            NVML(DeviceGetP2PStatus, gpu, other, OVER_NVLINK, &state) == SUCCESS && state == P2P_OK)
            doc_append(peers, new_peer(&remotes, gpus.items[i].bus_id));
    }
}

static int get_temperature(void *gpu, unsigned *celsius)
{
    struct nvml_temperature heat = { .version = NVML_VERSIONED(heat, 1) };
    int status = NVML(DeviceGetTemperature, gpu, SENSOR_CHIP, celsius);

    if (status == NO_FUNCTION && (status = NVML(DeviceGetTemperatureV, gpu, &heat)) == SUCCESS)
        *celsius = heat.celsius;
    return status;
}

/* Recent GPUs give no limits, but how far the present temperature is from them (T.Limit). */
static void read_limits_from_margins(struct query *query, void *gpu)
{
    static const enum metric limits[] = { METRIC_TEMP_MAX, METRIC_TEMP_SLOWDOWN,
                                          METRIC_TEMP_SHUTDOWN };
    struct health_field fields[] = { { FIELD_GPU_MAX_MARGIN },
                                     { FIELD_SLOWDOWN_MARGIN },
                                     { FIELD_SHUTDOWN_MARGIN } };
    struct nvml_margin margin = { .version = NVML_VERSIONED(margin, 1) };
    unsigned celsius = 0;

    if (NVML(DeviceGetMarginTemperature, gpu, &margin) != SUCCESS ||
        get_temperature(gpu, &celsius) != SUCCESS)
        return;

    int64_t at_no_margin = (int64_t)celsius + margin.celsius;

    sample_set(&query->sample, METRIC_TEMP_MAX, at_no_margin * 1000);
    nvml_get_fields(gpu, fields, ELEMENTS(fields));
    FOREACH (field, fields)
        if (field->status == SUCCESS && field->type == VALUE_SIGNED)
            sample_set(&query->sample, limits[field - fields],
                       (at_no_margin - (int)field->value.narrow) * 1000);
}

static int read_facts(struct query *query, void *gpu)
{
    char name[128] = "", version[96] = "", uuid[97] = "", serial[64] = "";
    struct nvml_memory memory = { 0 };
    int major = 0, minor = 0;

    if (NVML(DeviceGetName, gpu, name, sizeof name - 1) == SUCCESS)
        sample_set_text(&query->sample, METRIC_NAME, name);
    if (NVML(SystemGetDriverVersion, version, sizeof version - 1) == SUCCESS)
        sample_set_text(&query->sample, METRIC_DRIVER_VERSION, version);
    if (NVML(DeviceGetUUID, gpu, uuid, sizeof uuid - 1) == SUCCESS)
        sample_set_text(&query->sample, METRIC_UUID, uuid);
    if (NVML(DeviceGetSerial, gpu, serial, sizeof serial - 1) == SUCCESS)
        sample_set_text(&query->sample, METRIC_SERIAL, serial);
    if (NVML(DeviceGetCudaComputeCapability, gpu, &major, &minor) == SUCCESS && minor >= 0 &&
        minor <= 9)
        sample_set(&query->sample, METRIC_CAPABILITY, major * 10LL + minor);
    NVML_SET(query, METRIC_INDEX, 1, DeviceGetIndex, gpu);
    NVML_SET(query, METRIC_CORES, 1, DeviceGetNumGpuCores, gpu);
    NVML_SET(query, METRIC_MINOR, 1, DeviceGetMinorNumber, gpu);
    NVML_SET(query, METRIC_TEMP_MAX, 1000, DeviceGetTemperatureThreshold, gpu, THRESHOLD_GPU_MAX);
    NVML_SET(query, METRIC_TEMP_SLOWDOWN, 1000, DeviceGetTemperatureThreshold, gpu,
             THRESHOLD_SLOWDOWN);
    NVML_SET(query, METRIC_TEMP_SHUTDOWN, 1000, DeviceGetTemperatureThreshold, gpu,
             THRESHOLD_SHUTDOWN);
    NVML_SET(query, METRIC_MEM_TEMP_MAX, 1000, DeviceGetTemperatureThreshold, gpu,
             THRESHOLD_MEMORY_MAX);
    if (!query->sample.known[METRIC_TEMP_MAX] && !query->sample.known[METRIC_TEMP_SLOWDOWN])
        read_limits_from_margins(query, gpu);
    read_peers(query, gpu);

    int status = NVML(DeviceGetMemoryInfo, gpu, &memory);
    if (status == SUCCESS)
        query_set(query, METRIC_MEM_SIZE, memory.total);
    return status;
}

static void read_slowdown(struct query *query, void *gpu)
{
    unsigned long long reasons = 0;

    if ((NVML(DeviceGetCurrentClocksEventReasons, gpu, &reasons) != SUCCESS &&
         NVML(DeviceGetCurrentClocksThrottleReasons, gpu, &reasons) != SUCCESS) ||
        reasons >= UINT32_MAX)
        return;

    /* The general slowdown comes with either of these, which say more. */
    bool unexplained = reasons & HARDWARE_SLOWDOWN && !(reasons & (HARDWARE_THERMAL | POWER_BRAKE));
    query_set(query, METRIC_THROTTLED,
              !!(reasons & (POWER_CAP | POWER_BRAKE)) << THROTTLE_POWER |
                  !!(reasons & HARDWARE_THERMAL) << THROTTLE_THERMAL |
                  unexplained << THROTTLE_HARDWARE |
                  !!(reasons & APPLICATION_CLOCKS) << THROTTLE_SETTING);
    query_set(query, METRIC_SOFTWARE_THROTTLING, !!(reasons & SOFTWARE_THERMAL));
    query_set(query, METRIC_SLOWDOWN_REASONS,
              reasons & (HARDWARE_SLOWDOWN | HARDWARE_THERMAL | POWER_BRAKE));
}

static int read_heat(struct query *query, void *gpu)
{
    struct health_field memory = { FIELD_MEMORY_TEMPERATURE };
    unsigned celsius = 0;
    int status = get_temperature(gpu, &celsius);

    if (status == SUCCESS)
        query_set(query, METRIC_TEMP, celsius * 1000ULL);
    nvml_get_fields(gpu, &memory, 1);
    sample_set(&query->sample, METRIC_MEM_TEMP, nvml_field_value(&memory) * 1000);
    NVML_SET(query, METRIC_POWER, 1, DeviceGetPowerUsage, gpu);
    NVML_SET(query, METRIC_POWER_LIMIT, 1, DeviceGetEnforcedPowerLimit, gpu);
    return status;
}

/* Other failures of one query say nothing of the GPU. */
static int if_fatal(int status)
{
    return status == GPU_LOST || status == RESET_REQUIRED ? status : SUCCESS;
}

static int read_groups(struct query *query, void *gpu)
{
    unsigned groups = query->groups;
    int status = groups & GROUP_FACTS ? if_fatal(read_facts(query, gpu)) : SUCCESS;

    if (groups & (GROUP_FACTS | GROUP_COUNTERS)) {
        nvml_read_mig(query, gpu);
        NVML_SET(query, METRIC_COMPUTE_MODE, 1, DeviceGetComputeMode, gpu);
        nvml_read_fabric(query, gpu);
    }
    if (groups & (GROUP_THERMAL | GROUP_COUNTERS))
        read_slowdown(query, gpu);
    if (groups & GROUP_COUNTERS)
        nvml_read_counters(query, gpu);
    if (groups & GROUP_THERMAL)
        status = status ?: if_fatal(read_heat(query, gpu));
    if (groups & (GROUP_LOAD | GROUP_PROCESSES))
        status = status ?: if_fatal(nvml_read_load(query, gpu));
    return status;
}

/* True the first time for each device, when to get its handle may start it. */
static bool is_first_use(const struct device *device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct strv used;

    pthread_mutex_lock(&lock);

    bool is_first = !strv_contains(&used, device->id) && strv_add(&used, device->id) == 0;
    pthread_mutex_unlock(&lock);
    return is_first;
}

void query_nvml(struct query *query)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct device *device = query->device;
    void *gpu = NULL;

    /* That is about the library or this process, and says nothing of the GPU. */
    pthread_once(&once, start);
    if (start_status != SUCCESS) {
        query_set(query, METRIC_START_STATUS, (unsigned)MIN(MAX(start_status, 1), 999));
        return;
    }
    if (device->is_card_list) {
        read_cards(query);
        query_set(query, METRIC_STATUS, SUCCESS);
        return;
    }

    query_step(query, is_first_use(device) ? STEP_DEVICE : "");
    int status = streq(device->source, "nvml")
                     ? NVML(DeviceGetHandleByIndex_v2, (unsigned)device->ordinal, &gpu)
                     : NVML(DeviceGetHandleByPciBusId_v2, device->bus_id, &gpu);
    query_step(query, "");
    query_set(query, METRIC_STATUS, (unsigned)(status ?: read_groups(query, gpu)));
}
