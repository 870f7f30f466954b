#include "drivers/nvidia/nvml.h"

#include "device/drivers.h"
#include "drivers/nvidia/health.h"
#include "probe/accel/answers.h"
#include "probe/accel/state.h"
#include "probe/helper.h"

/* What the call for a GPU's handle can say of that GPU. Any other status is about the caller. */
static const struct failure {
    int64_t status;
    enum evidence evidence;
    enum cause cause;
    const char *seen;
} failures[] = {
    { 15, EVIDENCE_DEAD, CAUSE_OFF_THE_BUS, "NVML says that it has fallen off the bus" },
    { 16, EVIDENCE_DEAD, CAUSE_RESET_REQUIRED, "NVML says that it needs a reset" },
    { 6, EVIDENCE_FAILED, CAUSE_ADAPTER_FAILED,
      "the driver could not start it, and NVML does not find it" },
    { 8, EVIDENCE_FAILED, CAUSE_ADAPTER_FAILED, "NVML says that a power cable is not attached" },
    { 11, EVIDENCE_FAILED, CAUSE_ADAPTER_FAILED, "NVML says that its interrupts do not arrive" },
    { 999, EVIDENCE_FAILED, CAUSE_ADAPTER_FAILED,
      "the driver could not start it, and NVML gives an unknown error" },
};

bool nvml_has_lost(const struct device *device)
{
    FOREACH (failure, failures)
        if (failure->status == doc_int(device_answer(device, &nvml), "status"))
            return failure->evidence == EVIDENCE_DEAD;
    return false;
}

void nvml_testify(struct scan *scan, struct device *device, bool has_nodes)
{
    int64_t status = doc_int(device_answer(device, &nvml), "status");
    struct failure found = { .evidence = status ? EVIDENCE_NONE : EVIDENCE_ANSWERED, .seen = "" };

    FOREACH (failure, failures)
        if (failure->status == status && (has_nodes || failure->evidence == EVIDENCE_DEAD))
            found = *failure;
    state_hear(scan, device,
               (struct testimony){ nvml.topic,
                                   device->answer_is_news ? found.evidence : EVIDENCE_NONE,
                                   found.cause, STATE_EXPLAIN(device, found.seen) });
}

static bool has_nvidia_driver(const struct device *device)
{
    return device->driver == &driver_nvidia && streq(device->module, "nvidia");
}

static struct device *first_virtual_adapter(struct scan *scan)
{
    SCAN_FOREACH (device, scan)
        if (device->driver == &driver_dxg)
            return device;
    return NULL;
}

static void add_from_nvml(struct scan *scan, json_object *record, size_t index, bool is_news)
{
    const char *bus_id = doc_string(record, "bus_id");
    bool has_address = *bus_id && !scan_find(scan, TEXT("pci-%s", bus_id));
    const char *id = has_address ? TEXT("pci-%s", bus_id) : TEXT("nvml-%zu", index);
    struct device *adapter = first_virtual_adapter(scan);

    /* Under WSL the same GPU is also one of the nameless adapters. */
    if (adapter)
        adapter->ignored = true;

    struct device *device = scan_add(scan, &driver_nvidia, "nvml", id, "");
    if (!device)
        return;
    TEXT_COPY(device->bus_id, bus_id);
    TEXT_COPY(device->module, scan->wsl ? "dxgkrnl" : "nvidia");
    scan_check(scan, doc_set(device->answers, nvml.topic, json_object_get(record)));
    device->answer_is_news = is_news;
    state_recall(scan, device);
    device->ordinal = index;
    device->bound = device->ready = true;
}

static bool find_unlisted(struct scan *scan)
{
    bool is_news = false;

    for (size_t i = 0; i < scan->count; i++)
        if (streq(scan->devices[i]->vendor, "nvidia"))
            return false;

    /* Only with a sign of the driver: elsewhere NVML would load it, which changes the machine. */
    if (root_exists(scan->root, "/dev/nvidiactl") || root_exists(scan->root, "/dev/dxg"))
        DOC_FOREACH (record, answers_list(scan, &nvml, &is_news))
            add_from_nvml(scan, record, record_index, is_news);
    return true;
}

/* With no bus ids, it describes every GPU that it sees. */
static int run(const struct probe *probe, const struct strv *bus_ids, json_object *records)
{
    return helper_run(probe, "nvml", bus_ids, records);
}

static int poll(const struct probe *probe, const struct strv *bus_ids, json_object *records)
{
    return helper_run(probe, "nvml-poll", bus_ids, records);
}

static bool has_size(const struct device *device, json_object *record)
{
    return doc_get(record, "mem_bytes") || streq(device->kind, "gpu_integrated");
}

const struct tool nvml = {
    .topic = "nvml",
    .in_helper = true,
    .run = run,
    .poll = poll,
    .is_complete = has_size,
    .concerns = has_nvidia_driver,
    .find = find_unlisted,
    .nodes = "nvidia",
    .may_wake = true,
    .touches_all = true,
    .has_readings = true,
    .kernel_drivers = "nvidia dxgkrnl",
    .state_keys = "status mig_enabled mig_instances " NVML_HEALTH_KEYS,
    .card_list = NVIDIA_GPUS_FOLDER,
};
