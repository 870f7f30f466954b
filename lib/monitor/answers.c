#include "monitor/answers.h"

#include "device/scan.h"
#include "util/pci_address.h"

/* The topics that the scan keeps by itself. */
static const char *const scan_topics[] = { "hwdb", "windows", ALIASES_TOPIC };

/* A new record at the end of a topic. NULL without memory. */
static json_object *add_record(json_object *answers, const char *topic, const char *bus_id,
                               int64_t binding)
{
    json_object *record = doc_append_record(answers, topic);

    if (!record || doc_set_known_string(record, "bus_id", bus_id) < 0 ||
        doc_set_int(record, "binding", binding) < 0)
        return NULL;
    return record;
}

static int add_report(json_object *answers, const struct device *device,
                      const struct source *source, const char *name)
{
    if (!source->cause || source->cause == CAUSE_DRIVER_HANGS)
        return 0;

    json_object *record = add_record(answers, "state", "", device->binding);
    int r = doc_set_string(record, "id", device->id);
    r = r ?: doc_set_string(record, "witness", name);
    return r ?: source_write_report(source, record);
}

static int add_device(json_object *answers, const struct device *device, unsigned groups)
{
    const struct source *vendor = &device->vendor_source;
    int r = add_report(answers, device, &device->kernel, "kernel");

    if (r < 0 || !device->backend || !vendor->was_asked)
        return r;

    json_object *record =
        add_record(answers, device->backend->name, device->bus_id, device->binding);
    r = doc_set_string(record, "id", device->id);
    r = r ?: sample_to_record(&vendor->latest, groups, record);
    return r ?: add_report(answers, device, vendor, device->backend->name);
}

json_object *answers_write(const struct monitor *monitor, unsigned groups)
{
    cleanup(doc_freep) json_object *answers = json_object_new_object();
    int r = 0;

    DEVICE_FOREACH (device, &monitor->devices)
        keep_error(&r, add_device(answers, device, groups));
    FOREACH (topic, scan_topics)
        if (doc_length(doc_get(monitor->answers, *topic)))
            keep_error(&r, doc_set(answers, *topic, doc_copy(doc_get(monitor->answers, *topic))));
    return r < 0 ? NULL : steal(answers);
}

void answers_load(struct monitor *monitor, json_object *saved)
{
    doc_replace(&monitor->saved, saved);
    if (!json_object_is_type(saved, json_type_object))
        doc_replace(&monitor->saved, json_object_new_object());

    doc_replace(&monitor->answers, json_object_new_object());
    FOREACH (topic, scan_topics)
        if (doc_length(doc_get(monitor->saved, *topic)))
            doc_set(monitor->answers, *topic, json_object_get(doc_get(monitor->saved, *topic)));
}

void answers_load_snapshot(struct monitor *monitor)
{
    cleanup(freep) char *text = NULL;
    json_object *saved = NULL;
    struct error unused;

    if (root_read_text(monitor->root, SNAPSHOT_ANSWERS, &text) == 0)
        doc_parse(text, &unused, &saved);
    answers_load(monitor, saved);
}

static void set_wedged(struct device *device, const char *cures)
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

    const char *explanation = TEXT(
        "Its driver could not reset it, and has given up. See why with: sudo dmesg | grep %s. %s",
        bus_id, cure);

    source_update(&device->kernel,
                  &(struct outcome){ STATUS_LOST, .cause = CAUSE_WEDGED, explanation }, 0, 0);
}

/* A snapshot's records have no binding. */
static bool is_current(const struct monitor *monitor, const struct device *device,
                       json_object *record)
{
    return record && (!monitor_is_live(monitor) || doc_int(record, "binding") == device->binding);
}

bool answers_restore(struct monitor *monitor, struct device *device)
{
    const char *name = device->backend ? device->backend->name : "";
    json_object *facts = doc_find(doc_get(monitor->saved, name), "id", device->id);
    json_object *wedge = doc_find(doc_get(monitor->saved, "wedged"), "bus_id", device->bus_id);
    bool found = false;

    if (monitor_is_live(monitor) && is_current(monitor, device, facts)) {
        sample_from_record(&device->vendor_source.latest, facts);
        found = device->vendor_source.was_asked = true;
    }
    DOC_FOREACH (record, doc_get(monitor->saved, "state")) {
        bool is_kernels = text_has_word("kernel registers driver", doc_string(record, "witness"));

        if (doc_is(record, "id", device->id) && is_current(monitor, device, record)) {
            source_read_report(is_kernels ? &device->kernel : &device->vendor_source, record);
            found = true;
        }
    }

    /* Here `binding` is the inode of the driver link. */
    if (!wedge || !device->binding ||
        (monitor_is_live(monitor) && doc_int(wedge, "binding") % INT32_MAX + 1 != device->binding))
        return found;
    set_wedged(device, doc_string(wedge, "cures"));
    return true;
}

static json_object *list_cards(json_object *records)
{
    json_object *cards = json_object_new_array();

    DOC_FOREACH (record, records)
        if (!doc_get(record, "cards"))
            doc_append(cards, doc_new_string(doc_string(record, "bus_id")));
    return cards;
}

void answers_replay(const struct monitor *monitor, const struct device *device,
                    struct sample *sample)
{
    enum { NOT_RUN = 999 };
    json_object *records = doc_get(monitor->saved, device->backend->name);
    json_object *record = streq(device->source, device->backend->name)
                              ? doc_at(records, (size_t)device->ordinal)
                              : doc_find(records, "bus_id", device->bus_id);

    if (device->is_card_list) {
        sample_set_list(sample, METRIC_CARDS, list_cards(records));
        return;
    }
    sample_from_record(sample, record);
    if (!record)
        sample_set(sample, METRIC_START_STATUS, NOT_RUN);

    /* Release 0.1 gave the library's status as each GPU's, and had only one word for throttling. */
    if (sample_get(sample, METRIC_STATUS) == START_VERSION_MISMATCH)
        sample_set(sample, METRIC_START_STATUS, START_VERSION_MISMATCH);
    if (doc_int(record, "throttling"))
        sample_set(sample, METRIC_THROTTLED,
                   sample_get(sample, METRIC_THROTTLED) | 1 << THROTTLE_THERMAL);
}

int answers_note_wedged(struct monitor *monitor, const char *bus_id, const char *cures)
{
    struct device *device = devices_find(&monitor->devices, TEXT("pci-%s", bus_id));
    int64_t inode = (int64_t)root_identity(monitor->root, TEXT(PCI_FOLDER "/%s/driver", bus_id));

    /* For a device or a binding that the scan has yet to find. */
    answers_note_unbind(monitor, bus_id);
    json_object *record = add_record(monitor->saved, "wedged", bus_id, inode);

    if (device && device->binding)
        set_wedged(device, cures);
    return doc_set_string(record, "cures", TEXT("%.100s", cures));
}

void answers_note_unbind(struct monitor *monitor, const char *bus_id)
{
    struct device *device = devices_find(&monitor->devices, TEXT("pci-%s", bus_id));
    json_object *wedges = doc_get(monitor->saved, "wedged");

    for (size_t i = doc_length(wedges); i-- > 0;)
        if (doc_is(doc_at(wedges, i), "bus_id", bus_id))
            json_object_array_del_idx(wedges, i, 1);
    if (device && device->kernel.cause == CAUSE_WEDGED)
        source_update(&device->kernel, &(struct outcome){ STATUS_OK, GROUP_FACTS }, 0, 0);
}
