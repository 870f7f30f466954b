#include "monitor/host_polling.h"

#include "monitor/failures.h"

/* An ACPI zone runs firmware, which can take a good fraction of a second. */
#define SENSOR_BUDGET_USEC (2 * USEC_PER_SEC)

/* A source that was left out keeps the sensors that it had, as unknown. */
static int take_sensors(struct monitor *monitor, json_object *reply)
{
    cleanup(sensors_clear) struct sensors read = { 0 }, all = { 0 };
    int r = sensors_read(doc_get(reply, "sensors"), &read);

    for (size_t i = 0; r == 0 && i < read.count; i++) {
        const struct sensor *sensor = &read.items[i];

        if (!sensor->unanswered ||
            !sensors_add_unread(&all, &monitor->host_sensors, sensor->source, true))
            r = sensors_add(&all, sensor) ? 0 : -ENOMEM;
    }

    /* A timeline has samples of its own, and holding a state for a whole poll would overstate it.
     */
    if (r == 0)
        sensors_update(&monitor->host_sensors, &all, &monitor->alarms,
                       (int64_t)monitor->clock.now_usec,
                       monitor->polls ? (int64_t)monitor->config->poll_usec : 1);
    return r;
}

static void on_end(struct request *request, enum status status, json_object *reply)
{
    struct monitor *monitor = request->userdata;
    struct stepped *work = &monitor->sensors;

    work->pending = false;
    if (status == STATUS_TIMEOUT && failures_add_step(monitor, work, request, NULL) == 0)
        return;

    work->running = 0;
    monitor->last_poll = monitor->clock.now_usec;
    monitor->events |= MONITOR_CHANGED;
    if (!reply)
        return;
    failures_end_steps(monitor, work);
    work->result =
        error_set(&work->error, (int)doc_int(reply, "error"), "%s", doc_string(reply, "message"))
            ?: take_sensors(monitor, reply);
}

static json_object *new_message(const struct monitor *monitor)
{
    cleanup(doc_freep) json_object *message = json_object_new_object();
    cleanup(strv_clear) struct strv bus_ids = { 0 };
    struct cpuset online = { 0 };
    int r = 0;

    DEVICE_FOREACH (device, &monitor->devices)
        if (!device->is_nic)
            keep_error(&r, strv_add_words(&bus_ids, device->bus_id));
    DOC_FOREACH (cluster, doc_get(monitor->profile, "clusters")) {
        struct cpuset cpus = doc_cpuset(cluster, "cpus");

        cpuset_unite(&online, &cpus);
    }
    r = r ?: doc_set_string(message, "type", "sensors")
          ?: doc_set(message, "skip", doc_new_strings(&monitor->sensors.skip))
          ?: doc_set(message, "ignore_sensors", doc_new_strings(&monitor->config->ignore_sensors))
          ?: doc_set(message, "bus_ids", doc_new_strings(&bus_ids))
          ?: doc_set(message, "cpus", doc_new_cpuset(&online));
    return r < 0 ? NULL : steal(message);
}

void host_polling_dispatch(struct monitor *monitor)
{
    struct stepped *work = &monitor->sensors;

    if (!work->running && work->wanted) {
        work->running = work->wanted;
        work->wanted = 0;
        failures_begin_steps(monitor, work);
    }
    if (!work->running || work->pending)
        return;

    work->pending = true;
    workers_send(&monitor->workers,
                 (struct request){ new_message(monitor), .budget_usec = SENSOR_BUDGET_USEC,
                                   .start_usec = 2 * SENSOR_BUDGET_USEC, .userdata = monitor,
                                   .on_end = on_end });
}
