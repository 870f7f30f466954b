#include "probe/accel/wedged.h"

#include "device/device.h"

#define TOPIC "wedged"

/* A scan that is under way will replace the answers, so the daemon's news is kept apart. */
static json_object *current(const struct probe *probe)
{
    return probe->wedged ?: doc_get(probe->answers, TOPIC);
}

static int64_t binding(const struct probe *probe, const char *bus_id)
{
    return (int64_t)root_identity(probe->root, TEXT(PCI_FOLDER "/%s/driver", bus_id));
}

void wedged_forget(struct probe *probe, const char *bus_id)
{
    probe->wedged = probe->wedged ?: doc_copy(current(probe));
    for (size_t i = doc_length(probe->wedged); i-- > 0;)
        if (doc_is(doc_at(probe->wedged, i), "bus_id", bus_id))
            json_object_array_del_idx(probe->wedged, i, 1);
}

int wedged_note(struct probe *probe, const char *bus_id, const char *cures)
{
    json_object *record = json_object_new_object();
    int r = doc_set_string(record, "bus_id", bus_id);

    keep_error(&r, doc_set_int(record, "binding", binding(probe, bus_id)));
    keep_error(&r, doc_set_string(record, "cures", TEXT("%.100s", cures)));
    wedged_forget(probe, bus_id);
    if (!json_object_is_type(probe->wedged, json_type_array))
        doc_replace(&probe->wedged, json_object_new_array());
    return keep_error(&r, doc_append(probe->wedged, record));
}

/* `cures` is the uevent's list, the mildest first. */
static void explain(struct device *device, const char *cures)
{
    const char *bus_id = device->bus_id, *links = TEXT("/sys/bus/pci/drivers/%s", device->module);
    const char *reset =
        TEXT("Reboot, or stop all that uses it, a desktop too, and run: echo %s | sudo tee "
             "%s/unbind && echo 1 | sudo tee " PCI_FOLDER "/%s/reset && echo %s | sudo tee %s/bind",
             bus_id, links, bus_id, bus_id, links);
    const char *rebind = TEXT("Reboot, or stop all that uses it, a desktop too, and run: echo %s | "
                              "sudo tee %s/{unbind,bind}",
                              bus_id, links);
    const char *cure = !*cures || strstr(cures, "rebind") ? rebind
                       : strstr(cures, "bus-reset")       ? reset
                       : strstr(cures, "vendor-specific")
                           ? "It needs its maker's own recovery, usually new firmware: sudo "
                             "fwupdmgr update. Binding the driver again does not help."
                           : "The driver knows no cure but a reboot.";

    device_set_cause(
        device, REASON_NOT_RESPONDING, CAUSE_WEDGED,
        "Its driver could not reset it, and has given up. See why with: sudo dmesg | grep %s. %s",
        bus_id, cure);
}

void wedged_judge(struct scan *scan, struct device *device)
{
    json_object *record = doc_find(current(scan->probe), "bus_id", device->bus_id);

    if (!record || !device->bound ||
        (root_is_live(scan->root) &&
         doc_int(record, "binding") != binding(scan->probe, device->bus_id)))
        return;

    if (!doc_get(scan->answers, TOPIC))
        scan_check(scan, doc_set(scan->answers, TOPIC, json_object_new_array()));
    scan_check(scan, doc_append(doc_get(scan->answers, TOPIC), json_object_get(record)));
    explain(device, doc_string(record, "cures"));
}
