#include "monitor/views.h"

#include "device/sampler.h"
#include "health/from_log.h"
#include "health/report.h"
#include "model/profile.h"
#include "model/tags.h"
#include "monitor/answers.h"
#include "monitor/nic_view.h"

static int add_sensors(struct sensors *all, const struct sensors *some)
{
    for (size_t i = 0; i < some->count; i++)
        if (!sensors_add(all, &some->items[i]))
            return -ENOMEM;
    return 0;
}

static int view_sensors(const struct monitor *monitor, struct sensors *sensors)
{
    int r = add_sensors(sensors, &monitor->host_sensors);

    DEVICE_FOREACH (device, &monitor->devices)
        r = r ?: add_sensors(sensors, &device->kernel.sensors);
    DEVICE_FOREACH (device, &monitor->devices)
        r = r ?: add_sensors(sensors, &device->vendor_source.sensors);
    return r;
}

static const struct sensor *worse(const struct sensor *sensor, const struct sensors *others)
{
    const struct sensor *other = sensors_worst(others);

    return !sensor || (other && sensor_is_worse(other, sensor)) ? other : sensor;
}

const struct sensor *view_worst_sensor(const struct monitor *monitor)
{
    const struct sensor *worst = sensors_worst(&monitor->host_sensors);

    DEVICE_FOREACH (device, &monitor->devices)
        worst = worse(worse(worst, &device->kernel.sensors), &device->vendor_source.sensors);
    return worst;
}

json_object *view_sensor_records(const struct monitor *monitor)
{
    cleanup(sensors_clear) struct sensors sensors = { 0 };

    return monitor && view_sensors(monitor, &sensors) < 0 ? NULL : sensors_to_json(&sensors);
}

json_object *view_cache(const struct monitor *monitor)
{
    cleanup(doc_freep) json_object *cache =
        monitor_is_live(monitor) ? answers_write(monitor, GROUP_FACTS) : json_object_new_object();
    cleanup(sensors_clear) struct sensors sensors = { 0 };

    if (!monitor->polls)
        return steal(cache);
    return view_sensors(monitor, &sensors) < 0 ||
                   doc_set(cache, "alarms", sensors_write(&sensors, THERMAL_WARM)) < 0
               ? NULL
               : steal(cache);
}

static struct moment health_moment(const struct monitor *monitor)
{
    struct moment now = clock_moment(&monitor->clock);

    if (!monitor->polls && (!monitor_is_live(monitor) || monitor->override))
        now.wall_usec = 0;
    return now;
}

int view_update_health(struct monitor *monitor)
{
    struct moment now = health_moment(monitor);

    if (monitor->next_profile || monitor->is_foreign)
        return 0;

    int r = health_state_update(&monitor->health, &monitor->host, monitor->config, now.wall_usec);
    monitor->debounce_due = (uint64_t)health_state_next_debounce(&monitor->health, now.steady_usec);
    return r;
}

static int apply_heat(const struct monitor *monitor, json_object *profile)
{
    const struct sensor *worst = view_worst_sensor(monitor);
    int r = worst ? doc_set_string(profile, "thermal_state", thermal_state_name(worst->state)) : 0;

    /* Samples are more frequent than scans. */
    DEVICE_FOREACH (device, &monitor->devices) {
        json_object *record = device->pm.is_known ? profile_find_device(profile, device->id) : NULL;

        if (record)
            keep_error(&r, doc_set_bool(record, "asleep", device->pm.suspended));
    }
    return r;
}

/* What only samples show, and holds still enough for one node to be compared with the next. */
static int apply_limits(const struct monitor *monitor, json_object *profile)
{
    int r = 0;

    DEVICE_FOREACH (device, &monitor->devices) {
        json_object *record = profile_find_device(profile, device->id);
        const struct device_health *health =
            record ? inventory_find(&monitor->health.inventory, device->id) : NULL;
        const struct tracked_finding *narrow =
            health ? device_health_find(health, FINDING_LINK_NARROW) : NULL;
        int64_t lanes = !narrow ? 0 : narrow->count ? narrow->level : narrow->accepted_level;

        if (record)
            keep_error(&r, doc_set_known_int(record, "power_cap_mw", device->power_cap_mw)
                               ?: doc_set_known_int(record, "pcie_lanes",
                                                    lanes ?: doc_int(record, "pcie_width")));
    }
    return r;
}

int view_profile(struct monitor *monitor, json_object **ret_profile)
{
    cleanup(doc_freep) json_object *profile =
        (monitor->polls ? doc_copy_records : doc_copy)(monitor->profile);
    const struct config *config = monitor->config;

    if (!profile)
        return -ENOMEM;
    json_object_object_del(profile, "config_errors");

    /* An Expect may ask about tags and devices' health, and a tag about the machine's. */
    int r = config->mistakes.count
                ? doc_set(profile, "config_errors", doc_new_strings(&config->mistakes))
                : 0;
    r = r ?: view_nics(&monitor->devices, profile);
    r = r ?: report_devices(&monitor->health, profile);
    r = r ?: apply_limits(monitor, profile);
    r = r ?: apply_heat(monitor, profile);
    r = r ?: doc_set(profile, "tag_definitions", doc_new_strings(&config->tags));
    r = r ?: (config->expectations.count ? tags_derive(profile) : 0);
    r = r ?: report_machine(&monitor->health, config, profile, health_moment(monitor));
    r = r ?: tags_derive(profile);
    if (r == 0)
        *ret_profile = steal(profile);
    return r;
}

static int read_log(struct monitor *monitor)
{
    cleanup(kmsg_clear) struct kmsg_stream stream = { root_open_stream(monitor->root, KMSG_PATH) };
    struct health_state *health = &monitor->health;
    struct log_mark taken = health->log_mark;
    struct log_entry entry;
    const char *line;
    int r = stream.fd;

    health->log_reach = LOG_UNREAD;
    while (r >= 0 && (r = kmsg_next_line(&stream, &line)) == 0)
        if (log_parse(line, &entry) && !log_mark_covers(&taken, &entry.record))
            r = health_state_add_log(health, &entry,
                                     monitor_is_live(monitor) ? record_wall_usec(&entry.record)
                                                              : entry.record.usec);
    if (r == -EAGAIN || r == -ENODATA)
        health_state_caught_up(health, r == -ENODATA || !stream.lacks_start);
    return r == -ENOMEM ? r : 0;
}

int view_profile_alone(struct monitor *monitor, json_object **ret_profile)
{
    monitor->health.is_one_scan = true;

    /* The log needs the scan to say which devices there are, and the samples may then refute it. */
    int r = view_update_health(monitor);
    if (r == 0 && monitor->health.log_matters && !monitor->override)
        r = read_log(monitor) ?: monitor_is_live(monitor) ? view_update_health(monitor) : 0;
    return r ?: view_profile(monitor, ret_profile);
}

/* The groups that the source has given since the read began. */
static unsigned fresh_groups(const struct monitor *monitor, const struct source *source)
{
    unsigned groups = 0;

    for (int group = 0; group < GROUP_COUNT; group++)
        groups |= (unsigned)((uint64_t)source->sampled[group].steady_usec >= monitor->read_began)
                  << group;
    return groups & ~GROUP_FACTS;
}

static int add_values(const struct monitor *monitor, const struct device *device,
                      json_object *reading)
{
    cleanup(sample_clear) struct sample sample = { 0 };
    int r = 0;

    sample_merge(&sample, &device->kernel.latest, fresh_groups(monitor, &device->kernel));
    sample_merge(&sample, &device->vendor_source.latest,
                 fresh_groups(monitor, &device->vendor_source));
    sample_drop_absurd(&sample, device);

    READING_METRIC_FOREACH (row)
        keep_error(&r, sample_write(&sample, (enum metric)(row - metrics), reading));
    r = r ?: sample_write(&sample, METRIC_INSTANCES, reading);
    r = r ?: sample_write(&sample, METRIC_PROCESSES, reading);
    return r < 0 || !sample.known[METRIC_PROCESSES_HIDDEN]
               ? r
               : doc_set_bool(reading, "processes_hidden", true);
}

/* They are those of the last check of health, which a read does not repeat. */
static int add_counters(const struct monitor *monitor, const struct device *device,
                        json_object *reading)
{
    static const struct {
        enum metric metric;
        const char *key;
    } shown[] = {
        { METRIC_ECC_CORRECTED, "ecc_corrected" },
        { METRIC_ECC_UNCORRECTED, "ecc_uncorrected" },
        { METRIC_ROWS_UNCORRECTED, "remapped_rows" },
        { METRIC_PAGES_RETIRED, "retired_pages" },
        { METRIC_REMAP_PENDING, "remap_pending" },
        { METRIC_REMAP_FAILED, "remap_failed" },
        { METRIC_PCIE_REPLAYS, "pcie_replays" },
        { METRIC_AER_CORRECTED, "pcie_corrected" },
        { METRIC_AER_NONFATAL, "pcie_nonfatal" },
        { METRIC_AER_FATAL, "pcie_fatal" },
        { METRIC_PEER_LINKS_UP, "peer_links_up" },
        { METRIC_PEER_LINK_ERRORS, "peer_link_errors" },
        { METRIC_PEER_LINK_RECOVERIES, "peer_link_recoveries" },
    };
    const struct device_health *health = inventory_find(&monitor->health.inventory, device->id);
    cleanup(doc_freep) json_object *counters = json_object_new_object();
    int r =
        counters ? doc_set_known_int(counters, "last_xid", health ? health->last_xid : 0) : -ENOMEM;

    FOREACH (row, shown) {
        const struct sample *sample = device->vendor_source.latest.known[row->metric]
                                          ? &device->vendor_source.latest
                                          : &device->kernel.latest;

        if (r == 0 && sample->known[row->metric])
            r = doc_set_int(counters, row->key, sample_get(sample, row->metric));
    }
    return r < 0 || !json_object_object_length(counters)
               ? r
               : doc_set(reading, "counters", steal(counters));
}

static int add_reading(const struct monitor *monitor, const struct device *device,
                       json_object *reading)
{
    enum status status = device_status(device);
    enum pm_access access = device->access[PM_FOR_CLIENT];

    if (status == STATUS_LOST ||
        (device->reason == REASON_NOT_RESPONDING && device->cause != CAUSE_DRIVER_HANGS))
        return doc_set_bool(reading, "lost", true);
    if (device->reason == REASON_PASSTHROUGH)
        return 0;
    if (access == PM_SUSPENDED)
        return doc_set_bool(reading, "asleep", true);

    int r = status >= STATUS_TIMEOUT ? doc_set_bool(reading, "silent", true) : 0;
    r = r ?: add_values(monitor, device, reading);
    return r < 0 || access != PM_IDLE || monitor->is_quick ? r
                                                           : doc_set_bool(reading, "resting", true);
}

json_object *view_readings(const struct monitor *monitor, json_object *profile)
{
    cleanup(doc_freep) json_object *readings = json_object_new_array();

    DOC_FOREACH (record, profile_devices(profile)) {
        const char *id = record_id(record);
        const struct device *device = monitor ? devices_find(&monitor->devices, id) : NULL;
        json_object *reading = json_object_new_object();

        if (doc_append(readings, reading) < 0 || doc_set_string(reading, "id", id) < 0 ||
            (device &&
             (add_reading(monitor, device, reading) ?: add_counters(monitor, device, reading)) < 0))
            return NULL;
    }
    return steal(readings);
}
