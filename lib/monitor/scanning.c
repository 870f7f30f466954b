#include "monitor/scanning.h"

#include "device/drivers.h"
#include "model/profile.h"
#include "monitor/answers.h"
#include "monitor/device_list.h"
#include "monitor/failures.h"
#include "monitor/sampling.h"

#define DEVICE_BUDGET_USEC (5 * USEC_PER_SEC)
#define HOST_BUDGET_USEC (60 * USEC_PER_SEC)

enum { MOST_TRIES = 5 };

static void end(struct monitor *monitor, int r)
{
    /* A device that was only seen to hang has no facts. */
    for (size_t i = monitor->devices.count; i-- > 0;)
        if (!monitor->devices.items[i]->kind[0])
            device_list_remove(monitor, i);

    if (r == 0 && monitor->polls)
        profile_keep_if_same(&monitor->next_profile, monitor->profile);
    if (r == 0)
        doc_replace(&monitor->profile, json_object_get(monitor->next_profile));
    doc_replace(&monitor->next_profile, NULL);
    monitor->has_scanned |= r == 0;
    monitor->is_incomplete |= r < 0;
    monitor->is_stale = false;
    monitor->scan.result = r;
    monitor->scan.running = 0;
    monitor->events |= MONITOR_SCANNED | MONITOR_CHANGED;
}

static int take_hang(struct monitor *monitor, const struct request *request)
{
    /* Of the steps, only devices' ids have a dash. */
    bool is_device = strchr(request->step, '-');
    struct device *device = is_device ? devices_find(&monitor->devices, request->step)
                                            ?: devices_add(&monitor->devices, request->step)
                                      : NULL;

    if (device && !device->driver)
        device->driver = &driver_unknown;
    return failures_add_step(monitor, &monitor->scan, request, device ? &device->kernel : NULL);
}

static void warn_of_unmatched(struct monitor *monitor)
{
    cleanup(strv_clear) struct strv tried = { 0 }, before = monitor->warned;

    monitor->warned = (struct strv){ 0 };
    if (doc_strings(monitor->tried_names, &tried) == 0)
        config_unmatched_devices(monitor->config, &tried, &monitor->warned);
    STRV_FOREACH (entry, &monitor->warned)
        if (!strv_contains(&before, entry))
            monitor->warn(monitor->userdata,
                          TEXT("IgnoreDevices: \"%.100s\" matches no device here", entry));
}

static void take_host(struct monitor *monitor, const struct request *request, json_object *reply)
{
    struct host_health *host = &monitor->host;

    host->began = request->began;
    host->is_live = monitor_is_live(monitor);
    host->is_linux = doc_is(monitor->next_profile, "host_os", "linux");
    host->memory_errors = doc_int(reply, "memory_errors");
    TEXT_COPY(host->memory_controllers, doc_string(reply, "memory_controllers"));
    doc_replace(&host->identity, json_object_get(doc_get(reply, "identity")));
}

static int take_reply(struct monitor *monitor, const struct request *request, json_object *reply)
{
    json_object *scanned = doc_get(reply, "devices");
    unsigned *needs = &monitor->scan.running;

    if (!monitor->next_profile && (*needs & NEED_HOST || doc_bool(reply, "incomplete")))
        monitor->is_incomplete = doc_bool(reply, "incomplete");
    doc_replace(&monitor->next_profile, json_object_get(doc_get(reply, "profile")));
    if (!scanned)
        return 0;

    int changed = device_list_update(monitor, monitor->next_profile, scanned);
    if (changed < 0)
        return changed;
    doc_replace(&monitor->answers, json_object_get(doc_get(reply, "answers")));
    take_host(monitor, request, reply);
    doc_replace(&monitor->tried_names, json_object_get(doc_get(reply, "tried_names")));

    /* A library knows only the devices that were there when it started. */
    if (changed && !monitor->has_asked_facts)
        workers_stop(&monitor->workers, true, true);
    if (changed && monitor->polls)
        *needs |= NEED_SAMPLE;
    sampling_ask_facts(monitor, *needs);
    monitor->has_asked_facts = true;
    *needs = (*needs & ~NEED_FACTS) | NEED_DEVICES;
    return 0;
}

static void on_end(struct request *request, enum status status, json_object *reply)
{
    struct monitor *monitor = request->userdata;
    struct stepped *scan = &monitor->scan;
    int r = (int)doc_int(reply, "error");

    scan->pending = false;
    if (status == STATUS_TIMEOUT)
        r = take_hang(monitor, request);
    else if (!reply)
        r = error_set(&scan->error, -ECHILD, "the process that read the hardware died");
    else if (r == -ESTALE && ++monitor->vanished < MOST_TRIES)
        r = 0;
    else if (r < 0)
        error_format(&scan->error, "%s", doc_string(reply, "message"));
    else if ((r = take_reply(monitor, request, reply)) == 0)
        return;

    if (r < 0)
        end(monitor, r == -ESTALE ? -EAGAIN : r);
    else
        monitor->is_stale = true;
}

static json_object *new_known(const struct monitor *monitor)
{
    cleanup(doc_freep) json_object *by_id = json_object_new_object();

    DEVICE_FOREACH (device, &monitor->devices)
        if (doc_set(by_id, device->id, device_write(device)) < 0)
            return NULL;
    return steal(by_id);
}

static int add_remembered_nics(const struct monitor *monitor, json_object *message)
{
    int r = 0;

    INVENTORY_FOREACH (health, &monitor->health.inventory) {
        if (!device_health_is_nic(health))
            continue;

        json_object *nic = doc_append_record(message, "remembered_nics");
        r = r ?: doc_set_string(nic, "id", health->id);
        r = r ?: doc_set_string(nic, "pci_id", health->pci_id);
    }
    return r;
}

static json_object *new_message(const struct monitor *monitor)
{
    cleanup(doc_freep) json_object *message = json_object_new_object();
    const struct config *config = monitor->config;
    unsigned needs = monitor->scan.running;
    json_object *host = monitor->next_profile ?: needs & NEED_HOST ? NULL : monitor->profile;

    int r = doc_set_string(message, "type", "scan");
    r = r ?: doc_set_bool(message, "devices", needs & (NEED_HOST | NEED_DEVICES));
    r = r
            ?: doc_set_bool(message, "supply",
                            !monitor->next_profile && needs & (NEED_HOST | NEED_SUPPLY));
    r = r ?: doc_set_bool(message, "windows", !monitor->skip_windows);
    r = r ?: doc_set_bool(message, "identity", monitor->health.remembers);
    r = r ?: doc_set_bool(message, "resumed", monitor->resumed);
    r = r ?: doc_set_bool(message, "vendor_tools", config->vendor_tools);
    r = r ?: doc_set_int(message, "timeout_usec", (int64_t)config->vendor_timeout_usec);
    r = r ?: doc_set(message, "ignore_devices", doc_new_strings(&config->ignore_devices));
    r = r ?: doc_set(message, "skip", doc_new_strings(&monitor->scan.skip));
    r = r ?: add_remembered_nics(monitor, message);
    r = r ?: doc_set(message, "known", new_known(monitor));
    r = r ?: doc_set(message, "answers", json_object_get(monitor->answers));
    if (r == 0 && monitor->profile)
        r = doc_set(message, "previous", json_object_get(monitor->profile));
    if (r == 0 && host)
        r = doc_set(message, "host", json_object_get(host));
    return r < 0 ? NULL : steal(message);
}

static void load_override(struct monitor *monitor)
{
    int r = profile_load_override(monitor->override, &monitor->scan.error, &monitor->next_profile);

    if (r == 0) {
        device_list_update(monitor, NULL, NULL);
        sensors_clear(&monitor->host_sensors);
    }
    end(monitor, r);
}

static bool has_entry(struct root *root, const char *folder, const char *prefix)
{
    cleanup(strv_clear) struct strv names = root_list(root, folder, prefix);

    return names.count;
}

/* A quick guess, since a machine with no sensor or accelerator is not to pay for one. */
static bool will_need_worker(const struct monitor *monitor)
{
    return has_entry(monitor->root, "/sys/class/drm", "renderD") ||
           (monitor->scan.running & NEED_THERMAL &&
            has_entry(monitor->root, "/sys/class/thermal", "thermal_zone"));
}

static void begin(struct monitor *monitor)
{
    struct stepped *scan = &monitor->scan;
    bool is_first = !monitor->profile || profile_is_override(monitor->profile);

    scan->running =
        scan->wanted | (is_first ? NEED_HOST : 0) | (monitor->is_stale ? NEED_DEVICES : 0);
    scan->wanted = monitor->vanished = monitor->has_asked_facts = 0;
    scan->error.message[0] = '\0';
    monitor->scan_began = monitor->clock.now_usec;
    monitor->is_stale = true;
    if (monitor->override) {
        load_override(monitor);
        return;
    }
    /* A device that a repair has unbound for a moment is to stop nothing that is gated on it. */
    if (monitor->workers.is_inhibited && monitor->polls && monitor->has_scanned && !is_first) {
        monitor->next_profile = json_object_get(monitor->profile);
        end(monitor, 0);
        return;
    }

    if (is_first && monitor->workers.isolation == ISOLATE_DRIVERS && will_need_worker(monitor))
        workers_start_early(&monitor->workers);
    if (!monitor_is_live(monitor)) {
        answers_load_snapshot(monitor);
        scan->running |= scan->running == NEED_SUPPLY ? 0 : NEED_FACTS;
    }

    /* An empty answer from Windows is a failure, and worth another try. */
    if (scan->running & NEED_FACTS && !doc_length(doc_get(monitor->answers, "windows")))
        json_object_object_del(monitor->answers, "windows");

    failures_begin_steps(monitor, scan);
    DEVICE_FOREACH (device, &monitor->devices)
        if (device->kernel.failed_groups & GROUP_FACTS &&
            !failures_may_retry(monitor, &device->kernel))
            strv_add(&scan->skip, device->id);
}

unsigned scanning_dispatch(struct monitor *monitor)
{
    struct stepped *scan = &monitor->scan;

    if (!scan->running && (scan->wanted || (monitor->is_stale && !monitor->is_foreign)))
        begin(monitor);
    if (!scan->running || scan->pending || sampling_awaited(monitor) & GROUP_FACTS)
        return 0;

    if (monitor->is_stale) {
        monitor->is_stale = false;
        scan->pending = true;
        workers_send(&monitor->workers,
                     (struct request){ new_message(monitor), .budget_usec = DEVICE_BUDGET_USEC,
                                       .start_usec = HOST_BUDGET_USEC, .userdata = monitor,
                                       .on_end = on_end });
        return 0;
    }

    unsigned needs = scan->running & NEED_SAMPLE;
    failures_end_steps(monitor, scan);
    if (monitor->tried_names)
        warn_of_unmatched(monitor);
    doc_replace(&monitor->tried_names, NULL);
    end(monitor, 0);
    return needs;
}
