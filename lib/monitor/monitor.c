#include "monitor/monitor.h"

#include <poll.h>

#include "model/profile.h"
#include "monitor/answers.h"
#include "monitor/cache.h"
#include "monitor/device_list.h"
#include "monitor/host_polling.h"
#include "monitor/inhibit.h"
#include "monitor/protocol.h"
#include "monitor/sampling.h"
#include "monitor/scanning.h"

/* While a request is under way, deadlines are looked at this often. */
#define BUSY_TICK_USEC (100 * USEC_PER_MSEC)
#define REAP_USEC (20 * USEC_PER_MSEC)
/* Nothing announces that a lock has gone. */
#define INHIBITED_TICK_USEC (250 * USEC_PER_MSEC)

int monitor_new(const char *root_folder, const struct config *config,
                void (*warn)(void *userdata, const char *message), void *userdata,
                struct error *error, struct monitor **ret_monitor)
{
    cleanup(monitor_freep) struct monitor *monitor = malloc(sizeof *monitor);

    if (!monitor)
        return -ENOMEM;
    *monitor = (struct monitor){
        config,
        .warn = warn,
        userdata,
        .workers = { &monitor->clock, .root_folder = root_folder },
        .health = { &monitor->devices },
    };
    clock_open(&monitor->clock);
    workers_init(&monitor->workers);
    answers_load(monitor, NULL);

    int r = monitor->saved && monitor->answers ? root_open(root_folder, error, &monitor->root)
                                               : -ENOMEM;
    if (r < 0)
        return r;
    monitor->workers.root = monitor->root;
    monitor->runtime_folder = monitor_is_live(monitor) ? DAEMON_FOLDER : NULL;
    *ret_monitor = steal(monitor);
    return 0;
}

void monitor_free(struct monitor *monitor)
{
    if (!monitor)
        return;

    json_object *documents[] = { monitor->profile, monitor->next_profile, monitor->saved,
                                 monitor->answers, monitor->tried_names,  monitor->host.identity };
    FOREACH (document, documents)
        json_object_put(*document);
    workers_clear(&monitor->workers);
    devices_clear(&monitor->devices);
    health_state_clear(&monitor->health);
    sensors_clear(&monitor->host_sensors);
    sensors_clear(&monitor->alarms);
    strv_clear(&monitor->scan.skip);
    strv_clear(&monitor->sensors.skip);
    strv_clear(&monitor->warned);
    root_free(monitor->root);
    closep(&monitor->clock.fd);
    free(monitor->hung);
    free(monitor);
}

void monitor_recall(struct monitor *monitor, json_object *answers, json_object *profile)
{
    struct error unused;

    if (monitor->polls)
        sensors_read(doc_get(answers, "alarms"), &monitor->alarms);
    if (monitor_is_live(monitor))
        answers_load(monitor, steal(answers));
    if (monitor_is_live(monitor) && profile && !profile_is_override(profile) &&
        profile_complete(profile, &unused, &monitor->profile) == 0)
        device_list_update(monitor, monitor->profile, NULL);
    json_object_put(answers);
    json_object_put(profile);
}

int monitor_use_profile(struct monitor *monitor, json_object *profile)
{
    bool knows_all = monitor->profile && !monitor->is_foreign;

    DOC_FOREACH (record, profile_devices(profile))
        knows_all = knows_all && devices_find(&monitor->devices, record_id(record));

    int changed = knows_all ? 0 : device_list_update(monitor, profile, NULL);
    if (changed > 0)
        monitor_release_devices(monitor);
    return MIN(changed, 0);
}

static void sample(struct monitor *monitor, unsigned needs)
{
    if (monitor->override)
        return;
    if (needs & NEED_THERMAL) {
        monitor->last_poll = monitor->clock.now_usec;
        if (!(needs & NEED_POLL) || !monitor->sensors.running)
            monitor->sensors.wanted |= needs & NEED_POLL ?: NEED_THERMAL;
    }
    sampling_poll(monitor, needs);
}

static void follow_inhibitors(struct monitor *monitor)
{
    bool is_held = monitor->runtime_folder && inhibit_is_held(monitor->runtime_folder);

    if (is_held)
        monitor->linger_until[false] = monitor->linger_until[true] = 0;
    if (is_held == monitor->workers.is_inhibited)
        return;
    monitor->workers.is_inhibited = monitor->health.is_inhibited = is_held;
    monitor->events |= MONITOR_CHANGED;
    if (!is_held && monitor->polls)
        monitor->scan.wanted |= NEED_HOST | NEED_FACTS | NEED_SAMPLE;
}

void monitor_request(struct monitor *monitor, unsigned needs)
{
    clock_tick(&monitor->clock);
    follow_inhibitors(monitor);
    if (needs & NEED_SCAN)
        monitor->scan.wanted |= needs & (NEED_SCAN | NEED_SAMPLE);
    else if (needs & NEED_SAMPLE && monitor->has_scanned)
        sample(monitor, needs & (NEED_SAMPLE | NEED_POLL));
    if (needs & NEED_HOST_SENSORS)
        monitor->sensors.wanted |= NEED_THERMAL;
    if (needs & NEED_READ)
        sampling_read(monitor, needs);
}

unsigned monitor_busy(const struct monitor *monitor)
{
    const struct stepped *sensors = &monitor->sensors;
    unsigned busy = monitor->is_reading ? NEED_READ : 0;

    if (monitor->scan.wanted || monitor->scan.running ||
        (monitor->is_stale && !monitor->is_foreign))
        busy |= NEED_SCAN;
    if ((sensors->wanted | sensors->running) & NEED_THERMAL ||
        sampling_awaited(monitor) & (GROUP_THERMAL | GROUP_COUNTERS))
        busy |= NEED_SAMPLE;
    for (const struct request *request = monitor->workers.requests; request;
         request = request->next)
        busy |= request->alone ? 0 : NEED_POLL;
    return busy;
}

static bool is_warm(const struct sensors *sensors)
{
    return sensors->count && sensors_worst(sensors)->state >= THERMAL_WARM;
}

/* Slowly while all is cool, faster near a limit, and never if there is nothing to poll. */
static uint64_t next_poll_usec(const struct monitor *monitor)
{
    const struct config *config = monitor->config;
    uint64_t interval = monitor->host_sensors.count || monitor->sensors.result < 0
                            ? config->poll_usec
                            : UINT64_MAX / 2;
    uint64_t retry = UINT64_MAX;
    bool warm = is_warm(&monitor->host_sensors);

    DEVICE_FOREACH (device, &monitor->devices) {
        const struct source *vendor = &device->vendor_source;

        warm |= is_warm(&device->kernel.sensors) || is_warm(&vendor->sensors);
        if (device->kernel.sensors.count || device->kernel.failures)
            interval = MIN(interval, config->poll_usec);

        /* Whether or not its sensor is ignored, since this is also how a lost card shows. */
        if (device->has_ports || (device->backend && device->backend->groups & GROUP_THERMAL))
            interval = MIN(interval, MIN(config->poll_usec, config->check_usec));
        if (vendor->facts_retry_usec > monitor->last_poll)
            retry = MIN(retry, vendor->facts_retry_usec);
    }
    if (warm)
        interval = MIN(interval, config->fast_poll_usec);
    return MIN(retry, interval < UINT64_MAX / 2 ? monitor->last_poll + interval : UINT64_MAX);
}

/* For the faults that nothing announces. The time counts from the end of the last scan's samples.
 */
static void run_check_timer(struct monitor *monitor)
{
    const struct config *config = monitor->config;
    uint64_t now = monitor->clock.now_usec;

    if ((monitor->scan.wanted | monitor->scan.running) & ~NEED_SUPPLY ||
        monitor_busy(monitor) & NEED_SAMPLE) {
        monitor->check_due = monitor->scan.running & ~NEED_SUPPLY ? 0 : monitor->check_due;
    } else if (!monitor->check_due) {
        bool is_soon = monitor->is_incomplete && monitor->scan.result == 0;

        if (monitor->devices.count || monitor->is_incomplete)
            monitor->check_due =
                now + (is_soon ? MIN(config->poll_usec, config->check_usec) : config->check_usec);
    } else if (now >= monitor->check_due) {
        monitor->scan.wanted |=
            (monitor->is_incomplete ? NEED_HOST | NEED_THERMAL : NEED_DEVICES) | NEED_COUNTERS;
    }
}

static void run_timers(struct monitor *monitor)
{
    uint64_t now = monitor->clock.now_usec;

    if (monitor->last_poll && now >= next_poll_usec(monitor))
        sample(monitor, NEED_THERMAL | NEED_POLL);
    if (monitor->debounce_due && now >= monitor->debounce_due) {
        monitor->scan.wanted |= NEED_DEVICES | NEED_SAMPLE;
        monitor->debounce_due = 0;
    }
    if (monitor->workers.is_inhibited)
        monitor->check_due = 0;
    else
        run_check_timer(monitor);
}

int monitor_fd(struct monitor *monitor)
{
    return workers_fd(&monitor->workers);
}

uint64_t monitor_timeout_usec(const struct monitor *monitor)
{
    uint64_t now = now_usec(CLOCK_MONOTONIC) + monitor->clock.skipped_usec;
    uint64_t due = monitor->workers.requests ? now + BUSY_TICK_USEC : UINT64_MAX;

    DEVICE_FOREACH (device, &monitor->devices)
        if (device->kernel.wanted && !device->kernel.pending)
            due = MIN(due, device->kernel.not_before);
    if (monitor->polls && !monitor->override) {
        due = MIN(due, monitor->last_poll ? next_poll_usec(monitor) : UINT64_MAX);
        due = MIN(due, monitor->debounce_due ?: UINT64_MAX);
    }
    if (monitor->polls && monitor->check_due &&
        !(monitor_busy(monitor) & (NEED_SCAN | NEED_SAMPLE)))
        due = MIN(due, monitor->check_due);
    if (monitor->polls && monitor->workers.is_inhibited)
        due = MIN(due, now + INHIBITED_TICK_USEC);
    return due == UINT64_MAX ? due : MAX(due, now) - now;
}

static void warn_of_missing_worker(struct monitor *monitor)
{
    const struct workers *workers = &monitor->workers;

    if (workers->spawn_error && !monitor->has_warned_of_worker)
        monitor->warn(monitor->userdata,
                      TEXT("cannot run %.200s (%s), so vendors' libraries are not asked and a "
                           "driver that hangs is "
                           "not left out; install it, or name its folder in HWPROBE_LIBEXEC_DIR",
                           workers->program ?: WORKER_PROGRAM, strerror(-workers->spawn_error)));
    monitor->has_warned_of_worker |= workers->spawn_error;
}

unsigned monitor_dispatch(struct monitor *monitor)
{
    struct workers *workers = &monitor->workers;
    unsigned events = 0;

    clock_tick(&monitor->clock);
    if (monitor->polls)
        follow_inhibitors(monitor);
    workers_dispatch(workers);

    /* A request that runs in this process has ended at once, and may lead to the next. */
    for (int64_t last_id = -1; last_id != workers->last_id || monitor->events;) {
        last_id = workers->last_id;
        events |= monitor->events;
        monitor->events = 0;
        if (monitor->polls)
            run_timers(monitor);

        unsigned needs = scanning_dispatch(monitor);
        if (needs)
            sample(monitor, needs);
        host_polling_dispatch(monitor);
        sampling_dispatch(monitor);
    }

    if (!monitor_busy(monitor) && monitor->last_poll)
        sensors_clear(&monitor->alarms);
    if (!(monitor_busy(monitor) & (NEED_SCAN | NEED_READ)) && !sampling_has_more(monitor))
        for (int for_vendor = 0; for_vendor < 2; for_vendor++)
            if (monitor->clock.now_usec >= monitor->linger_until[for_vendor])
                workers_stop(workers, for_vendor, false);
    warn_of_missing_worker(monitor);
    return events;
}

/* For an error: what is being waited for. */
static const char *name_of_pending(const struct monitor *monitor)
{
    const struct request *request = monitor->workers.requests;

    return !request           ? "the hardware"
           : request->device  ? request->device->id
           : request->step[0] ? request->step
                              : "the hardware";
}

int monitor_wait(struct monitor *monitor, uint64_t deadline, struct error *error)
{
    bool with_sensors = monitor->sensors.wanted || monitor->scan.wanted & NEED_THERMAL;
    bool with_scan = monitor->scan.wanted;

    for (monitor_dispatch(monitor); monitor_busy(monitor) & ~NEED_POLL; monitor_dispatch(monitor)) {
        uint64_t now = now_usec(CLOCK_MONOTONIC),
                 usec = MIN(monitor_timeout_usec(monitor), BUSY_TICK_USEC);

        if (now >= deadline)
            return error_set(error, -ETIMEDOUT, "%s did not answer in time",
                             name_of_pending(monitor));
        poll(&(struct pollfd){ monitor_fd(monitor), POLLIN }, 1,
             (int)(MIN(usec, deadline - now) / USEC_PER_MSEC + 1));
    }

    const struct stepped *failed = with_scan && monitor->scan.result < 0         ? &monitor->scan
                                   : with_sensors && monitor->sensors.result < 0 ? &monitor->sensors
                                                                                 : NULL;
    return failed
               ? error_set(error, failed->result, "%s", error_text(&failed->error, failed->result))
               : 0;
}

void monitor_reap(struct monitor *monitor)
{
    workers_reap(&monitor->workers, REAP_USEC);
}

void monitor_keep_workers(struct monitor *monitor, bool keep)
{
    FOREACH (until, monitor->linger_until)
        if (keep || *until == UINT64_MAX)
            *until = keep ? UINT64_MAX : 0;
}

void monitor_release_devices(struct monitor *monitor)
{
    monitor->linger_until[false] = monitor->linger_until[true] = 0;
    workers_stop(&monitor->workers, true, true);
    workers_stop(&monitor->workers, false, false);
}
