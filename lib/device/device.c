#include "device/device.h"

#include <stdarg.h>
#include <stdio.h>

#include "probe/power.h"

void scan_check(struct scan *scan, int r)
{
    if (r == -ENOMEM)
        root_refuse(scan->root, r, "out of memory");
}

void device_free(struct device *device)
{
    if (!device)
        return;
    json_object_put(device->answers);
    json_object_put(device->state);
    json_object_put(device->extras);
    free(device);
}

static void device_freep(struct device **device)
{
    device_free(*device);
}

json_object *device_answer(const struct device *device, const struct tool *tool)
{
    return tool ? doc_get(device->answers, tool->topic) : NULL;
}

struct device *scan_add(struct scan *scan, const struct driver *driver, const char *source,
                        const char *id, const char *path)
{
    if (scan->count >= LIMIT_ACCELERATORS) {
        root_refuse(scan->root, -E2BIG,
                    TEXT("the machine goes past the limit of %d accelerators", LIMIT_ACCELERATORS));
        return NULL;
    }

    cleanup(device_freep) struct device *device = calloc(1, sizeof *device);
    if (!device || !(device->answers = json_object_new_object()) ||
        !(device->extras = json_object_new_object()) ||
        !(device->state = json_object_new_object()) ||
        array_grow(&scan->devices, scan->count, sizeof(void *)) < 0) {
        scan_check(scan, -ENOMEM);
        return NULL;
    }
    device->driver = driver;
    device->kind = driver->kind;
    device->vendor = driver->vendor;
    device->dtypes = driver->dtypes;
    device->source = source;
    device->numa_node = -1;
    TEXT_COPY(device->id, id);
    /* A tree made by hand can show one device twice, and events tell devices apart by id. */
    if (scan_find(scan, device->id))
        return NULL;
    TEXT_FORMAT(device->path, "%s", path);
    return scan->devices[scan->count++] = steal(device);
}

struct device *scan_find(struct scan *scan, const char *id)
{
    for (size_t i = 0; i < scan->count; i++)
        if (streq(scan->devices[i]->id, id))
            return scan->devices[i];
    return NULL;
}

int device_set_peers(struct scan *scan, struct device *device, const struct strv *ids)
{
    cleanup(strv_clear) struct strv listed = { 0 };
    int r = 0;

    STRV_FOREACH (id, ids) {
        const struct device *peer = scan_find(scan, id);

        if (peer && peer != device && !peer->ignored)
            keep_error(&r, strv_add(&listed, id));
    }
    strv_sort_unique(&listed);
    return r < 0 || !listed.count ? r : doc_set(device->extras, "peers", doc_new_strings(&listed));
}

void device_read_module(struct scan *scan, struct device *device)
{
    cleanup(freep) char *uevent = NULL;
    char target[TEXT_SIZE];

    /* Captures and hand-made trees have a plain folder for the link, or only the uevent file. */
    int r = root_read_link(scan->root, DEVICE_FILE(device, "driver"), target);
    if (r == 0)
        TEXT_COPY(device->module, basename(target));
    else if (root_read_text(scan->root, DEVICE_FILE(device, "uevent"), &uevent) == 0)
        text_field(uevent, "DRIVER", '=', device->module, sizeof device->module);
    device->bound |= r == -EINVAL || device->module[0];
}

void device_read_power(struct scan *scan, struct device *device)
{
    enum power_state power =
        device->path[0] ? power_state(scan->root, device->path) : POWER_UNKNOWN;

    device->has_power_state = power != POWER_UNKNOWN;
    device->asleep = power == POWER_ASLEEP;
    device->may_doze = power == POWER_AWAKE && power_rest_usec(scan->root, device->path);
    device->resting = device->may_doze;

    json_object *before = scan_previous_if_unread(scan, device);
    device->resting &= doc_bool(before, "usable") && doc_is(before, "driver", device->module);
}

void device_set_cause(struct device *device, enum reason reason, enum cause cause,
                      const char *format, ...)
{
    va_list arguments;

    if (device->reason)
        return;
    device->reason = reason;
    device->cause = cause;
    va_start(arguments, format);
    vsnprintf(device->explanation, sizeof device->explanation, format, arguments);
    va_end(arguments);
}

void device_set_hint(struct device *device, enum cause cause, const char *format, ...)
{
    va_list arguments;

    if (device->hint[0])
        return;
    device->cause = device->reason ? device->cause : cause;
    va_start(arguments, format);
    vsnprintf(device->hint, sizeof device->hint, format, arguments);
    va_end(arguments);
}

static const char *pci_id(const struct device *device, char *buffer, size_t size)
{
    return device->device_id
               ? text_format(buffer, size, "%04x:%04x", device->vendor_id, device->device_id)
               : "";
}

json_object *scan_previous(const struct scan *scan, const struct device *device)
{
    json_object *before = doc_get(scan->before, device->id);
    char id[16];

    return doc_is(before, "pci_id", pci_id(device, id, sizeof id)) ? before : NULL;
}

json_object *scan_previous_if_unread(const struct scan *scan, const struct device *device)
{
    bool is_unread = device->asleep || device->resting || device->reason == REASON_NOT_RESPONDING;

    return is_unread ? scan_previous(scan, device) : NULL;
}

static int recall(json_object *record, json_object *before)
{
    static const char *const lasting[] = { "mem_bytes",     "vram_bytes", "gtt_bytes",
                                           "compute_units", "target",     "dtypes",
                                           "pcie_gen",      "pcie_width", "uuid" };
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
    return streq(device->kind, "gpu_integrated") || streq(device->kind, "npu") ? "shared" : NULL;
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
    char id[16];
    int r = doc_set_known_string(record, "bus_id", device->bus_id);

    keep_error(&r, doc_set_known_string(record, "pci_id", pci_id(device, id, sizeof id)));
    if (device->numa_node >= 0 && device->numa_node < LIMIT_CPUS)
        keep_error(&r, doc_set_int(record, "numa_node", device->numa_node));
    if (cpuset_count(&device->local_cpus))
        keep_error(&r, doc_set(record, "local_cpus", doc_new_cpuset(&device->local_cpus)));
    keep_error(&r, doc_set_known_int(record, "pcie_gen", device->pcie_gen));
    keep_error(&r, doc_set_known_int(record, "pcie_width", device->pcie_width));
    if (device->removable)
        keep_error(&r, doc_set_bool(record, "removable", true));
    if (device->has_power_state)
        keep_error(&r, doc_set_bool(record, "asleep", device->asleep));
    return r;
}

json_object *device_to_json(const struct scan *scan, const struct device *device)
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
    json_object_object_foreach (device->extras, key, value)
        keep_error(&r, doc_set(record, key, json_object_get(value)));
    if (device->reason)
        keep_error(&r, reason_set(record, device->reason, device->explanation));
    keep_error(&r, doc_set_known_string(record, "cause", cause_code(device->cause)));
    keep_error(&r, doc_set_known_string(record, "hint", device->hint));
    /* Under the same driver these do not change, so a read that fails takes none of them away. */
    if (scan_previous_if_unread(scan, device) ||
        (device->bound && !device->driver->tool &&
         doc_is(scan_previous(scan, device), "driver", device->module)))
        keep_error(&r, recall(record, scan_previous(scan, device)));
    return r < 0 ? NULL : steal(record);
}
