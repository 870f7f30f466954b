#include "device/device.h"

#include <stdio.h>

#include "model/members.h"

static const struct member members[] = {
    MEMBER(TEXT, device, id),
    MEMBER(TEXT, device, bus_id),
    MEMBER(TEXT, device, pci_id),
    MEMBER(TEXT, device, uuid),
    MEMBER(TEXT, device, name),
    MEMBER(TEXT, device, kind),
    MEMBER(TEXT, device, vendor),
    MEMBER(TEXT, device, source),
    MEMBER_AS("driver", TEXT, device, module),
    MEMBER(TEXT, device, path),
    MEMBER(TEXT, device, serial),
    MEMBER(TEXT, device, slot),
    MEMBER(WORDS, device, nodes),
    MEMBER(WORDS, device, apis),
    MEMBER(TEXT, device, pci_path.folder),
    MEMBER(COUNT, device, pci_path.port),
    MEMBER(COUNT, device, binding),
    MEMBER(COUNT, device, ordinal),
    MEMBER(COUNT, device, mem_bytes),
    MEMBER(COUNT, device, vram_bytes),
    MEMBER(COUNT, device, gtt_bytes),
    MEMBER(BOOL, device, removable),
    MEMBER(BOOL, device, in_portable),
    MEMBER(BOOL, device, has_hwmon),
    MEMBER(BOOL, device, lacks_nodes),
    MEMBER(BOOL, device, is_card_list),
    MEMBER(BOOL, device, is_nic),
    MEMBER(BOOL, device, for_jobs),
    MEMBER(BOOL, device, has_ports),
    MEMBER_AS("asleep", BOOL, device, pm.suspended),
    { 0 },
};

void device_free(struct device *device)
{
    if (!device)
        return;
    source_clear(&device->kernel);
    source_clear(&device->vendor_source);
    json_object_put(device->extras);
    free(device);
}

void devices_clear(struct devices *devices)
{
    for (size_t i = 0; i < devices->count; i++)
        device_free(devices->items[i]);
    free(devices->items);
    *devices = (struct devices){ 0 };
}

struct device *devices_find(const struct devices *devices, const char *id)
{
    DEVICE_FOREACH (device, devices)
        if (streq(device->id, id))
            return device;
    return NULL;
}

struct device *devices_add(struct devices *devices, const char *id)
{
    struct device *device = array_grow(&devices->items, devices->count, sizeof(void *)) == 0
                                ? calloc(1, sizeof *device)
                                : NULL;

    if (device) {
        TEXT_COPY(device->id, id);
        devices->items[devices->count++] = device;
    }
    return device;
}

const struct backend *device_backend(const struct device *device)
{
    const struct backend *backend = device->driver ? device->driver->backend : NULL;

    /* WSL's adapter can have a vendor and its module, and is no device that a library knows. */
    if (!backend || !device->binding || device->reason == REASON_PASSTHROUGH ||
        streq(device->kind, "gpu_virtual") ||
        (backend->modules && !text_has_word(backend->modules, device->module)))
        return NULL;
    if (backend->opens_node)
        return device->nodes[0] && !device_is_integrated(device) ? backend : NULL;
    return device->bus_id[0] || streq(device->source, backend->name) ? backend : NULL;
}

enum status device_status(const struct device *device)
{
    enum status worse = MAX(device->kernel.status, device->vendor_source.status);

    return device->kernel.silent || device->vendor_source.silent ? MAX(worse, STATUS_TIMEOUT)
                                                                 : worse;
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

json_object *device_write(const struct device *device)
{
    cleanup(doc_freep) json_object *record = json_object_new_object();
    json_object *kernel = json_object_new_object(), *backend = json_object_new_object();
    int r = doc_set(record, "kernel", kernel);

    r = keep_error(&r, doc_set(record, "backend", backend))
        ?: members_write(record, members, device)
        ?: doc_set_known_string(record, "reason_code", reason_code(device->reason))
        ?: doc_set_known_string(record, "cause", cause_code(device->cause))
        ?: doc_set_bool(record, "given_up", device->kernel.status == STATUS_LOST)
 ?: source_write_report(&device->kernel, kernel)
        ?: source_write_report(&device->vendor_source, backend)
        ?: sample_to_record(device_facts(device), GROUP_FACTS, backend);
    return r < 0 ? NULL : steal(record);
}

void device_read(struct device *device, json_object *record)
{
    members_read(record, members, device);
    device->reason = reason_parse(doc_string(record, "reason_code"));
    device->cause = cause_parse(doc_string(record, "cause"));
}

void device_read_sources(struct device *device, json_object *record)
{
    json_object *backend = doc_get(record, "backend");

    source_read_report(&device->kernel, doc_get(record, "kernel"));
    source_read_report(&device->vendor_source, backend);
    sample_from_record(&device->vendor_source.latest, backend);
}
