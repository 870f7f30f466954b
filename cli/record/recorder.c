#include "cli/record/recorder.h"

#include "cli/record/clocks.h"
#include "client/record.h"
#include "host/memory.h"
#include "model/changes.h"
#include "model/profile.h"
#include "monitor/protocol.h"
#include "monitor/views.h"

/* For the changes that do not show in /dev. */
#define SCAN_USEC (5 * USEC_PER_SEC)

#define FIRST_AND_LAST_WAIT_USEC (5 * USEC_PER_SEC)

/* The daemon publishes what the kernel has logged within 200 ms. */
#define LOG_DELAY_USEC (300 * USEC_PER_MSEC)

static void add_event(const struct recorder *recorder, json_object *event)
{
    if (!doc_get(event, "monotonic_usec"))
        doc_set_int(event, "monotonic_usec", (int64_t)now_usec(CLOCK_MONOTONIC));
    doc_append(recorder->queue, json_object_get(event));
}

/* A stand-in profile has no sensors, and the command runs on the real hardware. */
static void find_daemon(struct recorder *recorder)
{
    cleanup(record_freep) hwprobe_record *profile = NULL;

    recorder->has_daemon = hwprobe_get_profile(recorder->cli->context, &profile) == 0;
    if (recorder->has_daemon && profile_is_override(record_doc(profile))) {
        hwprobe_watch_free(steal(recorder->watch));
        recorder->has_daemon = false;
    }
}

static void take_daemon_events(struct recorder *recorder)
{
    hwprobe_record *record;

    while (recorder->watch && hwprobe_watch_next(recorder->watch, &record) > 0) {
        cleanup(doc_freep) json_object *event = record_doc(record);

        if (doc_is(event, "type", "profile_changed"))
            recorder->scan_due_usec = 0;
        else if (recorder->profile)
            add_event(recorder, event);

        if (doc_is(event, "type", "daemon_stopped"))
            recorder->has_daemon = false;
        if (doc_is(event, "type", "daemon_started"))
            find_daemon(recorder);
    }
}

/* The daemon may see devices that are hidden from this user or container. */
static json_object *list_sensors(const struct recorder *recorder)
{
    cleanup(doc_freep) json_object *list = view_sensor_records(recorder->own.monitor);
    cleanup(record_freep) hwprobe_record *daemons = NULL;

    if (recorder->has_daemon)
        hwprobe_get_sensors(recorder->cli->context, &daemons);

    DOC_FOREACH (sensor, doc_get(record_doc(daemons), "sensors")) {
        json_object *own = records_match(list, sensor);

        if (!own)
            doc_append(list, json_object_get(sensor));
        else if (doc_is(own, "state", "unknown") && !doc_bool(own, "asleep")) {
            json_object_object_foreach (sensor, key, value)
                doc_set(own, key, json_object_get(value));
        }
    }
    return steal(list);
}

static int add_changes(struct recorder *recorder, json_object *profile)
{
    const struct sensor *worst = view_worst_sensor(recorder->own.monitor);
    cleanup(doc_freep) json_object *events = NULL;
    bool cooled = thermal_state_parse(doc_string(profile, "thermal_state")) <
                  thermal_state_parse(doc_string(recorder->profile, "thermal_state"));
    int r = 0;

    if (recorder->profile && !recorder->has_daemon)
        r = changes_between(recorder->profile, profile,
                            cooled || !worst ? recorder->worst : worst->id, &events);
    DOC_FOREACH (event, events)
        add_event(recorder, event);

    TEXT_COPY(recorder->worst, worst ? worst->id : "");
    doc_replace(&recorder->profile, json_object_get(profile));
    return r;
}

static int add_sample(struct recorder *recorder)
{
    cleanup(doc_freep) json_object *sample = json_object_new_object(), *profile = NULL;
    struct monitor *monitor = recorder->own.monitor;
    int r = recorder->is_scanning ? view_profile_alone(monitor, &profile)
                                  : view_profile(monitor, &profile);
    hwprobe_record *daemons = NULL;

    if (r == 0 && recorder->is_scanning && recorder->has_daemon &&
        hwprobe_get_profile(recorder->cli->context, &daemons) == 0)
        r = doc_set(sample, "daemon_profile", record_doc(daemons));
    r = r ?: doc_set(sample, "profile", json_object_get(profile));
    r = r ?: add_changes(recorder, profile);
    r = r ?: doc_set_int(sample, "monotonic_usec", (int64_t)now_usec(CLOCK_MONOTONIC));
    r = r ?: probe_memory(monitor->root, sample);
    r = r ?: doc_set(sample, "clocks", clocks_read(monitor->root, profile));
    r = r ?: doc_set(sample, "sensors", list_sensors(recorder));
    r = r ?: doc_set(sample, "readings", view_readings(monitor, profile));
    return r ?: doc_append(recorder->queue, steal(sample));
}

static void complain(struct recorder *recorder, const struct error *error, int r)
{
    if (r < 0 && !recorder->has_complained)
        cli_say("cannot read the hardware: %s", error_text(error, r));
    recorder->has_complained |= r < 0;
}

static void begin_sample(struct recorder *recorder, uint64_t now)
{
    struct monitor *monitor = recorder->own.monitor;

    recorder->phase = RECORDER_SCANS;
    monitor_keep_workers(monitor, true);
    recorder->is_scanning = now >= recorder->scan_due_usec || !monitor->has_scanned;
    if (!recorder->is_scanning)
        return;

    recorder->scan_due_usec = now + SCAN_USEC;
    monitor_request(monitor, NEED_HOST | NEED_COUNTERS | (monitor->has_scanned ? 0 : NEED_FACTS));
}

static void advance(struct recorder *recorder)
{
    struct monitor *monitor = recorder->own.monitor;
    uint64_t now = now_usec(CLOCK_MONOTONIC);

    take_daemon_events(recorder);
    if (recorder->nodes.fd >= 0 && dev_watch_read(&recorder->nodes))
        recorder->scan_due_usec = recorder->sample_due_usec = 0;
    if (recorder->phase == RECORDER_PAUSED && now >= recorder->sample_due_usec)
        begin_sample(recorder, now);

    for (monitor_dispatch(monitor);
         recorder->phase != RECORDER_PAUSED && !(monitor_busy(monitor) & ~NEED_POLL);
         monitor_dispatch(monitor)) {
        if (recorder->phase == RECORDER_SCANS && monitor->has_scanned) {
            recorder->phase = RECORDER_READS;
            monitor_request(monitor, NEED_LOAD | NEED_PROCESSES | NEED_HOST_SENSORS);
            continue;
        }

        complain(recorder, &monitor->scan.error, monitor->scan.result);
        complain(recorder, &monitor->sensors.error, monitor->sensors.result);
        if (monitor->has_scanned)
            complain(recorder, &(struct error){ "" }, add_sample(recorder));

        /* The pause begins after each sample, so that a slow library is not run without a break. */
        recorder->phase = RECORDER_PAUSED;
        recorder->sample_due_usec =
            recorder->scan_due_usec ? now_usec(CLOCK_MONOTONIC) + recorder->interval_usec : 0;
    }
}

uint64_t recorder_prepare(struct recorder *recorder, struct pollfd fds[RECORDER_FDS])
{
    struct monitor *monitor = recorder->own.monitor;
    uint64_t usec = monitor ? monitor_timeout_usec(monitor) : UINT64_MAX;

    fds[0] = (struct pollfd){ monitor ? monitor_fd(monitor) : -1, POLLIN };
    fds[1] = (struct pollfd){ recorder->watch ? hwprobe_watch_fd(recorder->watch) : -1, POLLIN };
    fds[2] = (struct pollfd){ recorder->nodes.fd, POLLIN };
    return MIN(usec == UINT64_MAX ? usec : now_usec(CLOCK_MONOTONIC) + usec,
               monitor && recorder->phase == RECORDER_PAUSED ? recorder->sample_due_usec
                                                             : UINT64_MAX);
}

static void await_sample(struct recorder *recorder, uint64_t deadline)
{
    struct pollfd fds[RECORDER_FDS];

    for (uint64_t now; advance(recorder), recorder->phase != RECORDER_PAUSED &&
                                              (now = now_usec(CLOCK_MONOTONIC)) < deadline;) {
        uint64_t due = recorder_prepare(recorder, fds);

        poll(fds, RECORDER_FDS, (int)((MIN(MAX(due, now), deadline) - now) / USEC_PER_MSEC + 1));
    }
}

int recorder_start(struct recorder *recorder)
{
    struct cli *cli = recorder->cli;
    int r = (recorder->queue = json_object_new_array()) ? own_monitor_open(cli, &recorder->own)
                                                        : -ENOMEM;

    /* What was asked for by name has to work. Other trouble must not keep a job from running. */
    if (r < 0 && (cli_option(cli, "root") || cli_option(cli, "config")))
        return r;
    complain(recorder, &cli->error, r);
    if (r < 0)
        return 0;

    recorder->own.monitor->skip_windows = true;
    recorder->own.monitor->reads_often = recorder->interval_usec < WORKER_LINGER_USEC;
    dev_watch_open(cli_option(cli, "root"), true, &recorder->nodes);
    if (hwprobe_watch_new(cli->context, &recorder->watch) == 0 &&
        hwprobe_use_daemon(cli->context) == 0) {
        /* Signals wait while the daemon is asked. Asking must not start one that somebody has
         * stopped. */
        hwprobe_set_timeout(cli->context, USEC_PER_SEC);
        hwprobe_set_autostart(cli->context, false);
        find_daemon(recorder);
    }
    await_sample(recorder, now_usec(CLOCK_MONOTONIC) + FIRST_AND_LAST_WAIT_USEC);
    return 0;
}

void recorder_dispatch(struct recorder *recorder)
{
    if (recorder->own.monitor)
        advance(recorder);
}

bool recorder_finish(struct recorder *recorder, bool has_failed)
{
    uint64_t deadline = now_usec(CLOCK_MONOTONIC) + FIRST_AND_LAST_WAIT_USEC;

    if (!recorder->own.monitor)
        return false;
    if (has_failed && recorder->has_daemon && doc_length(profile_devices(recorder->profile)))
        usleep(LOG_DELAY_USEC);
    if (recorder->phase != RECORDER_PAUSED)
        await_sample(recorder, deadline);
    recorder->scan_due_usec = recorder->sample_due_usec = 0;
    await_sample(recorder, deadline);
    take_daemon_events(recorder);
    return recorder->phase == RECORDER_PAUSED && recorder->profile;
}

void recorder_clear(struct recorder *recorder)
{
    own_monitor_clear(&recorder->own);
    hwprobe_watch_free(recorder->watch);
    closep(&recorder->nodes.fd);
    json_object_put(recorder->profile);
    json_object_put(recorder->queue);
}
