#include "monitor/sampling.h"

#include "monitor/failures.h"
#include "monitor/protocol.h"
#include "monitor/replies.h"
#include "util/pci_address.h"

#define KERNEL_BUDGET_USEC (5 * USEC_PER_SEC)
/* Answers about the rest of the machine wait this long for the ports of a NIC. */
#define PORT_PATIENCE_USEC (2 * USEC_PER_SEC)

enum { MOST_STARTED_AT_ONCE = 16, READ_GROUPS = GROUP_LOAD | GROUP_PROCESSES };

static void want(struct monitor *monitor, struct source *source, unsigned groups, bool quiet,
                 unsigned needs)
{
    bool is_busy = source->pending && (source->failures || needs & NEED_POLL);

    if (!groups || source->silent || is_busy || !failures_may_retry(monitor, source))
        return;
    source->quiet = quiet && (source->quiet || !source->wanted);
    source->wanted |= groups | source->failed_groups;

    /* A source that has hung is not waited for again until it has answered. */
    if (!source->failures && !(needs & NEED_POLL))
        source->awaited |= groups;
}

static bool is_out_of_reach(const struct device *device)
{
    return device->reason == REASON_PASSTHROUGH || device->kernel.failed_groups & GROUP_FACTS;
}

static bool is_lost(const struct device *device)
{
    return device->reason == REASON_NOT_RESPONDING || source_reports_loss(&device->kernel) ||
           source_reports_loss(&device->vendor_source);
}

/* What may be read through a backend that touches all of its cards, also those that are ignored. */
static enum pm_access shared_access(struct monitor *monitor, const struct device *first,
                                    enum pm_purpose purpose)
{
    const struct backend *backend = first->backend;
    cleanup(strv_clear) struct strv cards = { 0 };
    enum pm_access worst = PM_READ;
    bool one_is_in_use = false;

    if (backend->card_folder)
        cards = root_list(monitor->root, backend->card_folder, "");
    DEVICE_FOREACH (device, &monitor->devices) {
        if (device->backend != backend)
            continue;
        strv_remove(&cards, device->bus_id);
        worst = MAX(worst, device->access[purpose]);
        one_is_in_use |= device->pm.in_use;
    }
    STRV_FOREACH (bus_id, &cards) {
        struct pm_state pm = { .read_usec = first->pm.read_usec };
        enum pm_access access = pm_may_read(monitor->root, TEXT(PCI_FOLDER "/%s", bus_id), &pm,
                                            purpose, monitor->clock.now_usec);

        worst = MAX(worst, access);
    }

    /* The heat and the errors of a card that works matter more than the suspend of one that idles.
     */
    return worst == PM_IDLE && one_is_in_use && purpose == PM_FOR_POLL ? PM_READ : worst;
}

/* Sets each device's `access` for this purpose, and its `backend_access`. */
static void decide_access(struct monitor *monitor, enum pm_purpose purpose, unsigned needs)
{
    const struct device *first = NULL;

    DEVICE_FOREACH (device, &monitor->devices) {
        json_object *reading = doc_find(monitor->readings, "id", device->id);
        struct pm_state before = device->pm;
        enum pm_access access =
            pm_may_read(monitor->root, device->path, &device->pm, purpose, monitor->clock.now_usec);

        if (needs & NEED_QUICK || monitor->workers.is_inhibited || doc_bool(reading, "resting") ||
            doc_bool(reading, "silent"))
            access = MAX(access, PM_IDLE);
        device->access[purpose] = device->backend_access = access;
        if (before.suspended != device->pm.suspended || before.has_failed != device->pm.has_failed)
            monitor->events |= MONITOR_CHANGED;
    }
    DEVICE_FOREACH (device, &monitor->devices) {
        if (!device->backend || !device->backend->touches_all)
            continue;
        if (first && first->backend == device->backend) {
            device->backend_access = first->backend_access;
        } else {
            device->backend_access = shared_access(monitor, device, purpose);
            first = device;
        }
    }
}

static bool may_ask_backend(const struct monitor *monitor, const struct device *device)
{
    return device->backend && !monitor->workers.is_inhibited && !is_out_of_reach(device) &&
           !source_reports_loss(&device->kernel) &&
           !(monitor_is_live(monitor) && monitor->workers.isolation == ISOLATE_NOTHING);
}

/* Its load tells whether a narrow link only idles, and its energy whether it has been reset. */
static bool health_needs_load(const struct monitor *monitor, const struct device *device)
{
    const struct device_health *health = inventory_find(&monitor->health.inventory, device->id);

    if (!monitor->polls || !health || sample_get(&device->kernel.latest, METRIC_NARROW_WIDTH))
        return true;
    TRACKED_FOREACH (tracked, health)
        if (tracked->count && findings[tracked->finding].clears == CLEARS_RESET)
            return true;
    return false;
}

/* A backend's counters go along with its heat, since to start it is most of the cost. */
static unsigned backend_poll_groups(const struct monitor *monitor, const struct device *device,
                                    unsigned needs)
{
    unsigned groups =
        GROUP_THERMAL | (monitor->polls || needs & NEED_COUNTERS ? GROUP_COUNTERS : 0);

    /* Only its load tells whether a card that could suspend is to be left alone. */
    if (device->pm.autosuspends || (groups & GROUP_COUNTERS && health_needs_load(monitor, device)))
        groups |= GROUP_LOAD;
    return device->backend->groups & GROUP_THERMAL ? groups & device->backend->groups : 0;
}

static bool facts_are_due(const struct monitor *monitor, const struct device *device,
                          unsigned needs)
{
    const struct source *source = &device->vendor_source;

    if (!(device->backend->groups & GROUP_FACTS))
        return false;
    if (!monitor_is_live(monitor))
        return needs & NEED_FACTS || !source->was_asked;
    if (!source->was_asked)
        return device->backend_access != PM_SUSPENDED ||
               (device->backend->may_wake && !monitor->never_wake);
    if (needs & NEED_FACTS)
        return device->backend_access != PM_SUSPENDED;
    return device->backend_access == PM_READ && !replies_facts_are_complete(device) &&
           monitor->clock.now_usec >= source->facts_retry_usec;
}

static bool want_facts(struct monitor *monitor, struct device *device, unsigned needs)
{
    if (!may_ask_backend(monitor, device) || !facts_are_due(monitor, device, needs))
        return false;

    unsigned groups =
        monitor->polls || needs & NEED_SAMPLE ? backend_poll_groups(monitor, device, needs) : 0;
    if (device->backend_access == PM_SUSPENDED)
        groups &= GROUP_COUNTERS;

    /* A scan waits for a first answer, and not for another try. */
    bool is_retry = device->vendor_source.was_asked && !(needs & NEED_FACTS);
    want(monitor, &device->vendor_source, GROUP_FACTS | (device->is_card_list ? 0 : groups), false,
         needs | (is_retry && monitor->polls && monitor->has_scanned ? NEED_POLL : 0));
    device->vendor_source.was_asked = true;
    return true;
}

void sampling_ask_facts(struct monitor *monitor, unsigned needs)
{
    decide_access(monitor, PM_FOR_POLL, 0);
    DEVICE_FOREACH (device, &monitor->devices)
        want_facts(monitor, device, needs);
}

/* So that a client's readings and the sensors beside them are of one sample. */
static bool client_has_read_heat(const struct monitor *monitor, const struct source *source,
                                 unsigned needs)
{
    return needs & NEED_POLL && monitor->read_began &&
           (uint64_t)source_sampled(source, GROUP_THERMAL).steady_usec >= monitor->read_began &&
           (monitor->is_reading || monitor->clock.now_usec - monitor->read_ended < FRESH_USEC);
}

static void poll_backend(struct monitor *monitor, struct device *device, unsigned needs)
{
    const struct config *config = monitor->config;
    struct source *source = &device->vendor_source;
    uint64_t age = source->polled_usec ? monitor->clock.now_usec - source->polled_usec : UINT64_MAX;
    bool was_just_asked = !(needs & NEED_POLL) && source->polled_usec >= monitor->scan_began &&
                          monitor->events & MONITOR_SCANNED;

    if (device->backend_access == PM_SUSPENDED || (is_lost(device) && !source->sensors.count))
        replies_take_none(monitor, device, source, is_lost(device) ? STATUS_LOST : STATUS_ASLEEP);
    if (was_just_asked || want_facts(monitor, device, needs & ~NEED_FACTS) ||
        device->backend_access != PM_READ || !may_ask_backend(monitor, device) || is_lost(device) ||
        device->is_card_list)
        return;

    /* Any user can cause a scan, and must not be able to start a library over and over. */
    if (monitor->polls && age < MIN(config->fast_poll_usec, config->poll_usec) / 2)
        return;
    if (!(needs & NEED_THERMAL) && age < 2 * MIN(config->poll_usec, config->check_usec))
        return;

    unsigned groups = backend_poll_groups(monitor, device, needs);
    want(monitor, source,
         client_has_read_heat(monitor, source, needs) ? groups & GROUP_COUNTERS : groups, false,
         needs);
}

static void poll_kernel(struct monitor *monitor, struct device *device, unsigned needs)
{
    struct source *source = &device->kernel;
    enum pm_access access = device->access[PM_FOR_POLL];
    bool quiet = access != PM_READ || is_lost(device);
    unsigned groups = needs & NEED_COUNTERS && (device->bus_id[0] || device->has_ports) &&
                              (device->binding || is_lost(device))
                          ? GROUP_COUNTERS
                          : 0;

    if (access == PM_SUSPENDED || (is_lost(device) && needs & NEED_THERMAL))
        replies_take_none(monitor, device, source,
                          access == PM_SUSPENDED ? STATUS_ASLEEP : STATUS_LOST);
    if (access == PM_SUSPENDED || is_out_of_reach(device))
        return;

    if (needs & NEED_THERMAL && device->has_hwmon && !quiet &&
        !client_has_read_heat(monitor, source, needs))
        groups |= GROUP_THERMAL | (device->pm.autosuspends ? GROUP_LOAD : 0);
    if (!quiet)
        groups |= source->failed_groups;
    want(monitor, source, groups, quiet, needs);
}

/* No uevent tells of a port, so it is polled; though no faster when something else is hot. */
static void poll_nic(struct monitor *monitor, struct device *nic, unsigned needs)
{
    bool is_due = needs & NEED_POLL && monitor->clock.now_usec - nic->kernel.polled_usec >=
                                           monitor->config->poll_usec / 2;

    if (needs & NEED_COUNTERS || is_due)
        poll_kernel(monitor, nic, needs | NEED_COUNTERS);
}

void sampling_poll(struct monitor *monitor, unsigned needs)
{
    if (monitor->workers.is_inhibited)
        return;
    decide_access(monitor, PM_FOR_POLL, 0);
    monitor->round++;
    DEVICE_FOREACH (device, &monitor->devices) {
        (device->is_nic ? poll_nic : poll_kernel)(monitor, device, needs);
        if (device->backend)
            poll_backend(monitor, device, needs);
    }
}

static void read_kernel(struct monitor *monitor, struct device *device, unsigned groups)
{
    const struct driver *driver = device->driver;
    bool quiet = device->access[PM_FOR_CLIENT] != PM_READ;

    if ((device->backend && device->backend->groups & GROUP_PROCESSES) ||
        (quiet && text_has_word(driver->waking_clients ?: "", device->module)))
        groups &= ~GROUP_PROCESSES;
    if (quiet && driver->quiet_files != QUIET_ALL)
        groups &= driver->quiet_files == QUIET_MEMORY ? ~GROUP_THERMAL : GROUP_PROCESSES;
    want(monitor, &device->kernel, groups, quiet, 0);
}

static void read_backend(struct monitor *monitor, struct device *device, unsigned groups)
{
    json_object *reading = doc_find(monitor->readings, "id", device->id);
    unsigned own = device->backend->groups;

    if (!(own & GROUP_PROCESSES) ||
        (doc_get(reading, "process_count") && !doc_int(reading, "process_count")))
        groups &= ~GROUP_PROCESSES;

    /* A card whose size its driver would not tell will not tell its use either. */
    if (groups & own && may_ask_backend(monitor, device) &&
        !(own == (GROUP_FACTS | GROUP_LOAD) && !device->mem_bytes))
        want(monitor, &device->vendor_source, groups, false, 0);
}

void sampling_read(struct monitor *monitor, unsigned needs)
{
    unsigned groups = (needs & NEED_LOAD ? GROUP_LOAD | GROUP_THERMAL : 0) |
                      (needs & NEED_PROCESSES ? GROUP_PROCESSES : 0);
    uint64_t now = monitor->clock.now_usec;

    monitor->is_series = monitor->reads_often ||
                         (monitor->read_ended && now - monitor->read_ended < WORKER_LINGER_USEC);
    monitor->is_reading = true;
    monitor->is_quick = needs & NEED_QUICK;
    monitor->read_began = now;
    monitor->round++;
    decide_access(monitor, PM_FOR_CLIENT, needs);

    DEVICE_FOREACH (device, &monitor->devices) {
        enum pm_access *access = &device->access[PM_FOR_CLIENT];

        if (is_out_of_reach(device) || is_lost(device) || device->is_card_list || device->is_nic ||
            monitor->workers.is_inhibited)
            continue;
        if (*access == PM_SUSPENDED)
            replies_take_none(monitor, device, &device->kernel, STATUS_ASLEEP);
        if (device->backend && device->backend_access == PM_SUSPENDED)
            replies_take_none(monitor, device, &device->vendor_source, STATUS_ASLEEP);
        if (*access == PM_SUSPENDED)
            continue;

        *access = MAX(*access, MIN(device->backend_access, PM_IDLE));
        read_kernel(monitor, device, groups);
        if (device->backend && *access == PM_READ)
            read_backend(monitor, device, groups);
    }
}

static json_object *new_message(const struct monitor *monitor, const struct request *request,
                                bool quiet)
{
    cleanup(doc_freep) json_object *message = json_object_new_object();
    const struct config *config = monitor->config;

    int r = doc_set_string(message, "type", request->for_vendor ? "vendor" : "kernel")
        ?: doc_set(message, "device", device_write(request->device))
        ?: doc_set_int(message, "groups", request->groups)
        ?: doc_set_bool(message, "quiet", quiet)
        ?: doc_set_int(message, "round", monitor->round)
        ?: doc_set_int(message, "timeout_usec", (int64_t)config->vendor_timeout_usec)
        ?: doc_set(message, "ignore_sensors", doc_new_strings(&config->ignore_sensors));

    if (r == 0 && monitor->polls && request->device->has_ports)
        r = doc_set(message, "ports",
                    json_object_get(request->device->kernel.ports) ?: json_object_new_array());
    return r < 0 ? NULL : steal(message);
}

/* Without persistence mode a library may take 3 s for each card before it answers about any. */
static uint64_t start_budget_usec(const struct monitor *monitor, const struct backend *backend)
{
    uint64_t timeout = monitor->config->vendor_timeout_usec, cards = 0;

    DEVICE_FOREACH (device, &monitor->devices)
        cards += device->backend == backend;
    return timeout + timeout / 3 * (MIN(cards, (uint64_t)MOST_STARTED_AT_ONCE) - 1);
}

static void send_wanted(struct monitor *monitor, struct device *device, struct source *source)
{
    bool for_vendor = source == &device->vendor_source;
    struct request request = {
        .for_vendor = for_vendor,
        .alone = source->failures && !source->failure_is_shared,
        .budget_usec = for_vendor ? monitor->config->vendor_timeout_usec : KERNEL_BUDGET_USEC,
        .device = device,
        .groups = source->wanted,
        .is_repeat = source->repeats,
        .userdata = monitor,
        .on_end = replies_take,
        .began = clock_moment(&monitor->clock),
    };

    if (!source->wanted || source->pending ||
        (source->wanted & READ_GROUPS && monitor->clock.now_usec < source->not_before))
        return;
    request.start_usec =
        for_vendor ? start_budget_usec(monitor, device->backend) : KERNEL_BUDGET_USEC;
    source->wanted = source->repeats = false;
    source->pending = true;
    if (!source->quiet &&
        (for_vendor || request.groups & GROUP_THERMAL || (!device->has_hwmon && !device->backend)))
        device->pm.read_usec = monitor->clock.now_usec;

    if (for_vendor && !monitor_is_live(monitor)) {
        replies_replay(&request);
        return;
    }
    request.message = new_message(monitor, &request, source->quiet);
    workers_send(&monitor->workers, request);
}

static void stop_waiting(struct monitor *monitor, struct source *source)
{
    source->silent = true;
    source->wanted = source->awaited = 0;
    monitor->events |= MONITOR_CHANGED;
}

/*
 * A client stops waiting for a device that lags behind the others. While none has answered, or
 * several in one worker have not, it may be a stall of their driver that will pass.
 */
static void stop_waiting_for_laggards(struct monitor *monitor)
{
    for (const struct request *request = monitor->workers.requests; request;
         request = request->next) {
        struct source *source = !request->device      ? NULL
                                : request->for_vendor ? &request->device->vendor_source
                                                      : &request->device->kernel;
        uint64_t answered = monitor->answered_usec[request->for_vendor];

        if (source && source->awaited && request->device->is_nic &&
            monitor->clock.running_usec - request->step_began >= PORT_PATIENCE_USEC)
            stop_waiting(monitor, source);
        if (!source || !(source->awaited & READ_GROUPS) || answered < monitor->read_began ||
            !request_is_to_blame(request))
            continue;

        uint64_t waited = MIN(monitor->clock.now_usec - answered,
                              monitor->clock.running_usec - request->step_began);
        if (waited >= PATIENCE_USEC + 2 * source->took_usec)
            stop_waiting(monitor, source);
    }
}

static void end_read(struct monitor *monitor)
{
    uint64_t now = monitor->read_ended = monitor->clock.now_usec;
    bool used_library = monitor->answered_usec[true] >= monitor->read_began;

    /* A library's open nodes block resets, driver unloading and suspend. */
    monitor->is_reading = false;
    monitor->linger_until[false] = now + WORKER_LINGER_USEC;
    monitor->linger_until[true] = monitor->is_series && used_library ? now + WORKER_LINGER_USEC : 0;

    DEVICE_FOREACH (device, &monitor->devices)
        if (monitor_is_live(monitor) && device->access[PM_FOR_CLIENT] == PM_READ &&
            device->driver->quiet_files != QUIET_ALL && !monitor->readings && !device->is_nic)
            pm_note_client_read(monitor->root, device->path, &device->pm,
                                device->driver->autosuspend_usec, now);
}

unsigned sampling_awaited(const struct monitor *monitor)
{
    unsigned groups = 0;

    DEVICE_FOREACH (device, &monitor->devices)
        groups |= device->kernel.awaited | device->vendor_source.awaited;
    return groups;
}

bool sampling_has_more(const struct monitor *monitor)
{
    DEVICE_FOREACH (device, &monitor->devices)
        if (device->kernel.wanted || device->vendor_source.wanted)
            return true;
    return false;
}

void sampling_dispatch(struct monitor *monitor)
{
    DEVICE_FOREACH (device, &monitor->devices) {
        send_wanted(monitor, device, &device->vendor_source);
        send_wanted(monitor, device, &device->kernel);
    }
    stop_waiting_for_laggards(monitor);
    if (monitor->is_reading && !(sampling_awaited(monitor) & (READ_GROUPS | GROUP_THERMAL)))
        end_read(monitor);
}
