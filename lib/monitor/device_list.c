#include "monitor/device_list.h"

#include "device/drivers.h"
#include "device/pcie.h"
#include "monitor/answers.h"

static void start_afresh(struct monitor *monitor, struct device *device, bool keeps_kernel)
{
    workers_cancel(&monitor->workers, device);
    source_clear(&device->vendor_source);
    device->kernel.pending = false;
    device->kernel.wanted = device->kernel.awaited = 0;
    if (!keeps_kernel)
        source_clear(&device->kernel);
    device->pm = (struct pm_state){ .suspended = device->pm.suspended };
}

/* Its probe is a request of the kernel's source too. Only a uevent starts or ends a wedge. */
static void take_probe(struct monitor *monitor, struct device *device, json_object *record)
{
    cleanup(source_clear) struct source probed = { 0 };

    source_read_report(&probed, doc_get(record, "kernel"));
    if (device->kernel.cause != CAUSE_WEDGED && probed.cause != CAUSE_WEDGED)
        source_update(&device->kernel,
                      &(struct outcome){ probed.status, GROUP_FACTS, .cause = probed.cause,
                                         probed.explanation },
                      0, 0);
}

static bool update_device(struct monitor *monitor, struct device *device, json_object *record,
                          bool is_scanned)
{
    const struct device before = *device;
    bool hung = strv_contains(&monitor->scan.skip, device->id) && is_scanned;

    device_read(device, record);
    device->driver = drivers_find(record);
    if (!is_scanned) {
        device->binding = device->module[0] || device->apis[0];
        drivers_locate(monitor->root, device);
        pcie_find_path(monitor->root, device);
    }
    device->backend =
        monitor->config->vendor_tools || !monitor_is_live(monitor) ? device_backend(device) : NULL;

    /* Without its nodes, as while it is lost, a device does not show that it has such a backend. */
    if (device->reason == REASON_NOT_RESPONDING && before.binding == device->binding)
        device->backend = before.backend;

    bool is_new = !before.kind[0] || before.binding != device->binding ||
                  !streq(before.pci_id, device->pci_id) || !streq(before.module, device->module) ||
                  (device->is_nic && !before.name[0] != !device->name[0]);
    if (is_new || before.backend != device->backend)
        start_afresh(monitor, device, hung || !is_new);
    if (is_scanned && !hung)
        take_probe(monitor, device, record);
    if (is_new && is_scanned)
        monitor->is_stale |= answers_restore(monitor, device);
    monitor->is_stale |= before.backend && !device->backend && !is_new;

    /* Without privileges a library cannot make its nodes, so a try before they came does not count.
     */
    if (before.lacks_nodes && !device->lacks_nodes && device->vendor_source.facts_tries)
        device->vendor_source.was_asked = false;
    return is_new;
}

void device_list_remove(struct monitor *monitor, size_t index)
{
    struct devices *devices = &monitor->devices;

    workers_cancel(&monitor->workers, devices->items[index]);
    device_free(devices->items[index]);
    memmove(devices->items + index, devices->items + index + 1,
            (--devices->count - index) * sizeof(void *));
}

/* Moves the device with this id, or a new one, to `place`. The devices before that stay. */
static struct device *move_to(struct devices *devices, const char *id, size_t place)
{
    size_t at = place;

    while (at < devices->count && !streq(devices->items[at]->id, id))
        at++;
    if (at == devices->count && !devices_add(devices, id))
        return NULL;

    struct device *device = devices->items[at];
    devices->items[at] = devices->items[place];
    return devices->items[place] = device;
}

int device_list_update(struct monitor *monitor, json_object *profile, json_object *scanned)
{
    struct devices *devices = &monitor->devices;
    bool changed = false;
    size_t count = 0;

    DOC_FOREACH (record, profile_devices(profile)) {
        struct device *device = move_to(devices, record_id(record), count++);

        if (!device)
            return -ENOMEM;

        /* One that has only stalled is in the profile as it was. */
        json_object *own = doc_get(scanned, device->id);
        if (!own || !accelerator_is_usable(record) ||
            !strv_contains(&monitor->scan.skip, device->id))
            changed |= update_device(monitor, device, own ?: record, own);
    }
    if (json_object_is_type(scanned, json_type_object)) {
        json_object_object_foreach (scanned, id, record) {
            struct device *device = doc_bool(record, "is_card_list") || doc_bool(record, "is_nic")
                                        ? move_to(devices, id, count++)
                                        : NULL;

            changed |= device && update_device(monitor, device, record, true);
        }
    }

    for (; devices->count > count; changed = true)
        device_list_remove(monitor, devices->count - 1);
    monitor->is_foreign = !scanned;
    return changed;
}
