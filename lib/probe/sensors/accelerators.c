#include "probe/sensors/accelerators.h"

#include "device/drivers.h"
#include "model/reasons.h"
#include "probe/power.h"
#include "probe/sensors/hwmon.h"
#include "util/pci_address.h"

enum access { MAY_READ, RESTING, ASLEEP };

/* For the device in `folder`, which was last read at `read_usec`, or never. */
static enum access access_to(struct sweep *sweep, const char *folder, uint64_t read_usec)
{
    if (power_state(sweep->root, folder) == POWER_ASLEEP)
        return ASLEEP;
    return read_usec && sweep->now_usec - read_usec < power_rest_usec(sweep->root, folder)
               ? RESTING
               : MAY_READ;
}

static uint64_t last_read_usec(const struct sweep *sweep, const char *source)
{
    const struct sensors *previous = sweep->sampling->previous;

    for (size_t i = 0; previous && i < previous->count; i++)
        if (streq(previous->items[i].source, source) && previous->items[i].read_usec)
            return previous->items[i].read_usec;
    return 0;
}

/* Stands in for sensors that have never been read, so that the device stays in the polls. */
static void add_unread(struct sweep *sweep, json_object *device, const char *label)
{
    const char *id = doc_string(device, "id");
    struct sensor *sensor = sweep_add(sweep, TEXT("%s/%s", id, label), label, id);

    if (sensor)
        sensor->read_usec = 0;
}

static void sweep_chips(struct sweep *sweep, json_object *device)
{
    const char *id = doc_string(device, "id");
    char folder[TEXT_SIZE];

    if (!drivers_locate(sweep->root, device, folder))
        return;

    cleanup(strv_clear) struct strv names =
        root_list_numbered(sweep->root, TEXT("%s/hwmon", folder), "hwmon");
    if (!names.count)
        return;

    enum access access = access_to(sweep, folder, last_read_usec(sweep, id));
    if (reason_is(device, REASON_NOT_RESPONDING))
        sweep_carry(sweep, id, CARRY_UNKNOWN);
    else if (access == RESTING)
        sweep_carry(sweep, id, CARRY_UNCHANGED);
    else if (access == ASLEEP && !sweep_carry(sweep, id, CARRY_UNKNOWN))
        add_unread(sweep, device, "temp1");
    else if (access == MAY_READ && sweep_begin(sweep, id, false))
        sweep_device_chip(sweep, TEXT("%s/hwmon/%s", folder, names.items[0]), id);
}

static bool is_read_by(const struct driver *driver, json_object *device)
{
    const char *modules = driver->tool->kernel_drivers;

    return doc_is(device, "vendor", driver->vendor) && doc_get(device, "bus_id") &&
           doc_get(device, "driver") && !reason_is(device, REASON_PASSTHROUGH) &&
           (!modules || text_has_word(modules, doc_string(device, "driver")));
}

static void add_reading(struct sweep *sweep, json_object *device, json_object *record)
{
    const char *id = doc_string(device, "id");
    struct sensor *sensor = sweep_add(sweep, TEXT("%s/chip", id), "chip", id);

    if (!sensor)
        return;
    sensor->unanswered = !record || doc_int(record, "status") || doc_get(record, "start_status");
    sample_from_record(&sensor->sample, record);
    sensor->sample = sample_only(&sensor->sample, 1U << METRIC_TEMP | 1U << METRIC_POWER);
    thermal_limit_hot(&sensor->limits, doc_int(record, "max_mc"));
    thermal_limit_hot(&sensor->limits, doc_int(record, "slowdown_mc"));
    thermal_limit_shutdown(&sensor->limits, doc_int(record, "shutdown_mc"));
    /* Laptops also give the softer sign under a power limit, and just after waking. */
    sensor->throttling =
        doc_int(record, "throttling") ||
        (doc_int(record, "may_be_throttling") &&
         thermal_judge(&sensor->limits, sensor_temp(sensor), THERMAL_UNKNOWN) >= THERMAL_WARM);
}

/* A tool touches all of its cards, ignored ones too, so the most delicate decides for them all. */
static enum access gather(struct sweep *sweep, const struct driver *driver, uint64_t asked_usec,
                          struct strv *bus_ids)
{
    cleanup(strv_clear) struct strv touched = { 0 };
    enum access access = MAY_READ;
    int r = 0;

    DOC_FOREACH (device, doc_get(sweep->sampling->profile, "accelerators")) {
        if (!is_read_by(driver, device))
            continue;
        keep_error(&r, strv_add(&touched, doc_string(device, "bus_id")));
        if (!reason_is(device, REASON_NOT_RESPONDING))
            keep_error(&r, strv_add(bus_ids, doc_string(device, "bus_id")));
    }
    if (bus_ids->count && driver->tool->card_list) {
        cleanup(strv_clear) struct strv listed =
            root_list(sweep->root, driver->tool->card_list, "");

        STRV_FOREACH (bus_id, &listed)
            keep_error(&r, strv_add(&touched, bus_id));
        strv_sort_unique(&touched);
    }
    STRV_FOREACH (bus_id, &touched) {
        enum access own = access_to(sweep, TEXT(PCI_FOLDER "/%s", bus_id), asked_usec);

        access = MAX(access, own);
    }
    if (r < 0)
        root_refuse(sweep->root, r, "out of memory");
    return access;
}

/* The scan judges devices. A sample only says that it should look again. */
static void compare_with_scan(struct sampling *sampling, const struct tool *tool,
                              json_object *records)
{
    json_object *scanned = doc_get(sampling->probe->answers, tool->topic);
    char *cursor = TEXT("%s", tool->state_keys ?: "");

    for (const char *key; (key = text_next_word(&cursor));)
        DOC_FOREACH (record, records)
            if (doc_get(record, key) &&
                doc_int(record, key) !=
                    doc_int(doc_find(scanned, "bus_id", doc_string(record, "bus_id")), key))
                sampling->devices_changed = true;
}

/* It is asked whether or not its sensors are ignored, since it is also how a lost card shows. */
static void sweep_tool(struct sweep *sweep, const struct driver *driver, uint64_t *asked_usec)
{
    const struct tool *tool = driver->tool;
    struct sampling *sampling = sweep->sampling;
    bool ask = sampling->ask_tools && root_is_live(sweep->root);
    cleanup(doc_freep) json_object *fresh = json_object_new_array();
    cleanup(strv_clear) struct strv bus_ids = { 0 };
    enum access access = gather(sweep, driver, *asked_usec, &bus_ids);

    if (!bus_ids.count || (root_is_live(sweep->root) && !sampling->probe->config->vendor_tools)) {
        *asked_usec = 0;
        return;
    }
    if (access == MAY_READ && *asked_usec &&
        sweep->now_usec - *asked_usec < sampling->tool_rest_usec)
        access = RESTING;
    if (access == RESTING && sweep_carry(sweep, tool->topic, CARRY_UNCHANGED))
        return;
    if (access == ASLEEP && sweep_carry(sweep, tool->topic, CARRY_UNKNOWN))
        return;
    if (!sweep_begin(sweep, tool->topic, true))
        return;
    if (access == MAY_READ)
        *asked_usec = sweep->now_usec;
    if (ask && access == MAY_READ && doc_get(sampling->session_answers, tool->topic))
        doc_replace(&fresh, json_object_get(doc_get(sampling->session_answers, tool->topic)));
    else if (ask && access == MAY_READ &&
             (tool->poll ?: tool->run)(sampling->probe, &bus_ids, fresh) == -ETIMEDOUT)
        TEXT_COPY(sampling->timed_out, tool->topic);
    compare_with_scan(sampling, tool, fresh);

    json_object *records = ask ? fresh : doc_get(sampling->probe->answers, tool->topic);
    DOC_FOREACH (device, doc_get(sampling->profile, "accelerators")) {
        if (is_read_by(driver, device) && access == MAY_READ &&
            !reason_is(device, REASON_NOT_RESPONDING))
            add_reading(sweep, device, doc_find(records, "bus_id", doc_string(device, "bus_id")));
        else if (is_read_by(driver, device))
            add_unread(sweep, device, "chip");
    }
}

static void mark_sleepers(struct sweep *sweep, size_t first)
{
    json_object *devices = doc_get(sweep->sampling->profile, "accelerators");
    char folder[TEXT_SIZE];

    for (size_t i = first; i < sweep->list.count; i++) {
        struct sensor *sensor = &sweep->list.items[i];

        sensor->asleep =
            !sensor_temp(sensor) &&
            drivers_locate(sweep->root, doc_find(devices, "id", sensor->accelerator), folder) &&
            power_state(sweep->root, folder) == POWER_ASLEEP;
    }
}

void sweep_accelerators(struct sweep *sweep)
{
    size_t first = sweep->list.count, tools = 0;

    DOC_FOREACH (device, doc_get(sweep->sampling->profile, "accelerators"))
        sweep_chips(sweep, device);
    DRIVER_FOREACH (driver)
        if (driver->tool && driver->tool->has_readings && tools < MOST_TOOLS)
            sweep_tool(sweep, driver, &sweep->list.tools_asked_usec[tools++]);
    mark_sleepers(sweep, first);
}
