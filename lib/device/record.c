#include "device/record.h"

static int recall(json_object *record, json_object *before)
{
    static const char *const lasting[] = { "mem_bytes", "vram_bytes", "gtt_bytes", "compute_units",
                                           "target",    "dtypes",     "pcie_gen",  "pcie_width",
                                           "uuid",      "firmware" };
    int r = 0;

    FOREACH (key, lasting)
        if (!doc_get(record, *key) && doc_get(before, *key))
            keep_error(&r, doc_set(record, *key, doc_copy(doc_get(before, *key))));
    return r;
}

static int set_words(json_object *record, const char *key, const char *words)
{
    return words && *words ? doc_set(record, key, doc_new_words(words)) : 0;
}

static const char *memory_kind(const struct device *device)
{
    if (streq(device->kind, "gpu_discrete") || device->driver->data_center)
        return "dedicated";
    return device_is_integrated(device) || streq(device->kind, "npu") ? "shared" : NULL;
}

static int set_abilities(json_object *record, const struct device *device)
{
    int r = set_words(record, "nodes", device->nodes) ?: set_words(record, "apis", device->apis);

    keep_error(&r, doc_set_known_int(record, "mem_bytes", device->mem_bytes));
    keep_error(&r, doc_set_known_string(record, "mem_kind", memory_kind(device)));
    keep_error(&r, doc_set_known_int(record, "vram_bytes", device->vram_bytes));
    keep_error(&r, doc_set_known_int(record, "gtt_bytes", device->gtt_bytes));
    keep_error(&r, doc_set_known_int(record, "compute_units", device->compute_units));
    keep_error(&r, doc_set_known_string(record, "target", device->target));
    keep_error(&r, set_words(record, "dtypes", device->dtypes));
    if (device->driver->data_center)
        keep_error(&r, doc_set_bool(record, "data_center", true));
    return r;
}

static int set_place(json_object *record, const struct device *device)
{
    int r = doc_set_known_string(record, "bus_id", device->bus_id);

    keep_error(&r, doc_set_known_string(record, "pci_id", device->pci_id));
    if (device->bus_id[0])
        keep_error(&r, doc_set_known_string(record, "pci_path",
                                            pci_path_from_host_bridge(&device->pci_path)));
    if (device->numa_node >= 0 && device->numa_node < LIMIT_CPUS)
        keep_error(&r, doc_set_int(record, "numa_node", device->numa_node));
    if (cpuset_count(&device->local_cpus))
        keep_error(&r, doc_set(record, "local_cpus", doc_new_cpuset(&device->local_cpus)));
    keep_error(&r, doc_set_known_int(record, "pcie_gen", device->pcie_gen));
    keep_error(&r, doc_set_known_int(record, "pcie_width", device->pcie_width));
    if (device->removable)
        keep_error(&r, doc_set_bool(record, "removable", true));
    if (device->pm.is_known)
        keep_error(&r, doc_set_bool(record, "asleep", device->pm.suspended));
    return r;
}

json_object *scan_record(const struct scan *scan, const struct device *device)
{
    cleanup(doc_freep) json_object *record = json_object_new_object();
    int r = 0;

    keep_error(&r, doc_set_string(record, "id", device->id));
    keep_error(&r, doc_set_string(record, "kind", device->kind));
    keep_error(&r, doc_set_string(record, "vendor", device->vendor));
    keep_error(&r, doc_set_string(record, "name", device->name));
    keep_error(&r, doc_set_bool(record, "usable", device->apis[0]));
    keep_error(&r, doc_set_string(record, "source", device->source));
    keep_error(&r, doc_set_known_string(record, "driver", device->module));
    keep_error(&r, doc_set_known_string(record, "driver_version", device->driver_version));
    keep_error(&r, set_abilities(record, device) ?: set_place(record, device));
    keep_error(&r, doc_set_known_string(record, "uuid", device->uuid));
    if (device->is_nic)
        keep_error(&r, doc_set_bool(record, "for_jobs", device->for_jobs));
    json_object_object_foreach (device->extras, key, value)
        keep_error(&r, doc_set(record, key, json_object_get(value)));
    if (device->reason)
        keep_error(&r, reason_set(record, device->reason, device->explanation));
    keep_error(&r, doc_set_known_string(record, "cause", cause_code(device->cause)));
    keep_error(&r, doc_set_known_string(record, "hint", device->hint));
    /* Under the same driver these do not change, so a read that fails takes none of them away. */
    if (scan_previous_if_unread(scan, device) ||
        (device->bound && !device_backend(device) &&
         doc_is(scan_previous(scan, device), "driver", device->module)))
        keep_error(&r, recall(record, scan_previous(scan, device)));
    return r < 0 ? NULL : steal(record);
}
