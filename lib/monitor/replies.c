#include "monitor/replies.h"

#include "device/pcie.h"
#include "model/profile.h"
#include "monitor/answers.h"
#include "monitor/failures.h"
#include "monitor/protocol.h"

/* Our own reads make a device look a little busy. */
enum { IN_USE_PERCENT = 10, MOST_DOUBLINGS = 16 };

static struct thermal_limits chip_limits(const struct sample *sample)
{
    struct thermal_limits limits = { 0 };

    thermal_limit_hot(&limits, sample_get(sample, METRIC_TEMP_MAX));
    thermal_limit_hot(&limits, sample_get(sample, METRIC_TEMP_SLOWDOWN));
    thermal_limit_shutdown(&limits, sample_get(sample, METRIC_TEMP_SHUTDOWN));
    return limits;
}

static void correct(const struct device *device, struct sample *sample, bool is_vendors)
{
    struct thermal_limits limits = chip_limits(sample);

    /* Laptops also report software thermal slowdown under a power limit, and just after waking. */
    if (sample_get(sample, METRIC_SOFTWARE_THROTTLING) &&
        thermal_judge(&limits, sample_get(sample, METRIC_TEMP), THERMAL_UNKNOWN) >= THERMAL_WARM)
        sample_set(sample, METRIC_THROTTLED,
                   sample_get(sample, METRIC_THROTTLED) | 1 << THROTTLE_THERMAL);

    if (sample_get(sample, METRIC_COMPUTE_MODE) == COMPUTE_EXCLUSIVE &&
        sample_get(sample, METRIC_COMPUTE_PROCESSES) && !sample_get(sample, METRIC_MIG_ENABLED))
        sample_set(sample, METRIC_MEM_FREE, 0);

    /* What is free of shared memory is the kernel's to say, and within a chip there is no link. */
    if (is_vendors && device_is_integrated(device)) {
        sample_forget(sample, METRIC_MEM_FREE);
        sample_forget(sample, METRIC_LINK_GEN);
        sample_forget(sample, METRIC_LINK_WIDTH);
    }
    sample_drop_absurd(sample, device);
}

static void add_own_sensor(const struct monitor *monitor, const struct device *device,
                           struct sensor sensor, const char *label, struct sensors *list)
{
    TEXT_FORMAT(sensor.id, "%s/%s", device->id, label);
    TEXT_COPY(sensor.label, label);
    TEXT_COPY(sensor.source, device->id);
    if (!config_matches(&monitor->config->ignore_sensors, sensor.id) &&
        !config_matches(&monitor->config->ignore_sensors, label))
        sensors_add(list, &sensor);
}

/* A source's sensors are a view of its latest sample. `list` has a chip's channels, and is emptied.
 */
static void update_sensors(struct monitor *monitor, struct device *device, struct source *source,
                           enum status status, struct sensors *list)
{
    const struct sample *sample = &source->latest;
    struct sensor chip = { .limits = chip_limits(sample),
                           .temp_mc = sample_get(sample, METRIC_TEMP) };
    struct sensor memory = { .temp_mc = sample_get(sample, METRIC_MEM_TEMP) };

    if (source == &device->vendor_source) {
        if (device->backend->groups & GROUP_THERMAL && !device->is_card_list)
            add_own_sensor(monitor, device, chip, "chip", list);

        /* Once it has been read it stays listed, so that its state outlasts a failed read. */
        source->has_memory_sensor |= sample->known[METRIC_MEM_TEMP];
        thermal_limit_hot(&memory.limits, sample_get(sample, METRIC_MEM_TEMP_MAX));
        if (source->has_memory_sensor)
            add_own_sensor(monitor, device, memory, "memory", list);
    } else if (status != STATUS_OK &&
               !sensors_add_unread(list, &source->sensors, device->id, false) &&
               device->has_hwmon && status != STATUS_LOST) {
        /* It stands in for channels that have never been read. */
        add_own_sensor(monitor, device, chip, "temp1", list);
    }

    for (size_t i = 0; i < list->count; i++) {
        struct sensor *sensor = &list->items[i];

        TEXT_COPY(sensor->accelerator, device->id);
        sensor->asleep = status == STATUS_ASLEEP && device->pm.suspended;
        sensor->unanswered = status > STATUS_ASLEEP && status < STATUS_LOST;
        sensor->has_power = i == 0 && sample->known[METRIC_POWER];
        sensor->power_mw = sample_get(sample, METRIC_POWER);
        sensor->throttling = i == 0 && sample_get(sample, METRIC_THROTTLED) >> THROTTLE_THERMAL & 1;
    }
    sensors_update(&source->sensors, list, &monitor->alarms, 0, 0);
    monitor->events |= MONITOR_CHANGED;
}

void replies_take_none(struct monitor *monitor, struct device *device, struct source *source,
                       enum status status)
{
    if (status == STATUS_ASLEEP)
        failures_note(monitor, source,
                      &(struct outcome){ device->pm.suspended ? STATUS_ASLEEP : STATUS_SKIPPED },
                      NULL);
    sample_forget_groups(&source->latest, GROUP_THERMAL | GROUP_LOAD | GROUP_PROCESSES);
    update_sensors(monitor, device, source, status, &(struct sensors){ 0 });
}

bool replies_facts_are_complete(const struct device *device)
{
    const struct source *source = &device->vendor_source;
    const struct sample *facts = &source->latest;

    if (source->cause || facts->known[METRIC_START_STATUS] || sample_get(facts, METRIC_STATUS))
        return false;
    if (device->is_card_list)
        return doc_length(sample_list(facts, METRIC_CARDS));
    return facts->known[METRIC_MEM_SIZE] || device_is_integrated(device);
}

/* Soon after a first failure, and then less and less often. */
static void schedule_facts(const struct monitor *monitor, struct device *device)
{
    const struct config *config = monitor->config;
    struct source *source = &device->vendor_source;
    uint64_t wait = MIN(config->fast_poll_usec << source->facts_tries, config->check_usec);
    bool is_complete = replies_facts_are_complete(device);

    source->facts_retry_usec = is_complete ? 0 : monitor->clock.now_usec + wait;
    source->facts_tries = is_complete ? 0 : MIN(source->facts_tries + 1, (unsigned)MOST_DOUBLINGS);
}

static const struct backend_error *find_error(const struct device *device, int64_t code)
{
    /* Without its nodes a sound device fails too. */
    for (const struct backend_error *error = device->backend->errors; error && error->code; error++)
        if (error->code == code && (error->is_final || !device->lacks_nodes))
            return error;
    return NULL;
}

/* What a backend's codes make of an answer that it did give. */
static void classify(const struct monitor *monitor, const struct device *device,
                     const struct sample *fresh, struct outcome *outcome,
                     char explanation[TEXT_SIZE])
{
    const struct backend_error *error = find_error(device, sample_get(fresh, METRIC_STATUS));

    if (fresh->known[METRIC_START_STATUS] || sample_get(fresh, METRIC_STATUS))
        outcome->status = STATUS_SKIPPED;
    if (!error || fresh->known[METRIC_START_STATUS])
        return;

    /* One error is enough to keep work from starting on a device, but not to stop it. */
    bool was_usable = accelerator_is_usable(profile_find_device(monitor->profile, device->id));
    outcome->status =
        error->is_final || device->vendor_source.cause || !was_usable ? STATUS_LOST : STATUS_ERROR;
    outcome->cause = error->cause;
    outcome->explanation =
        text_format(explanation, TEXT_SIZE, "%s", DEVICE_STOPPED(device, error->seen));
}

static void take_values(struct monitor *monitor, const struct request *request,
                        struct source *source, const struct sample *fresh, bool is_ok)
{
    struct sample *latest = &source->latest;
    struct pm_state *pm = &request->device->pm;
    unsigned groups = request->groups;

    /* What a lost card said before it turned out to be lost is not to be believed. */
    sample_forget_groups(latest, (is_ok ? groups : GROUP_ALL) & ~GROUP_FACTS);
    if (fresh->known[METRIC_STATUS] && latest->known[METRIC_START_STATUS] &&
        !fresh->known[METRIC_START_STATUS]) {
        sample_forget(latest, METRIC_START_STATUS);
        monitor->is_stale = true;
    }
    monitor->is_stale |= sample_merge(latest, fresh, is_ok ? groups : GROUP_FACTS);
    correct(request->device, latest, request->for_vendor);

    for (int group = 0; is_ok && group < GROUP_COUNT; group++)
        if (groups >> group & 1)
            source->sampled[group] = request->began;
    /* A laptop's firmware moves the limit all the time. */
    if (latest->known[METRIC_POWER_LIMIT] && !request->device->in_portable &&
        !device_is_integrated(request->device))
        request->device->power_cap_mw = sample_get(latest, METRIC_POWER_LIMIT);
    if (latest->known[METRIC_BUSY] || latest->known[METRIC_COMPUTE_PROCESSES])
        pm->in_use = sample_get(latest, METRIC_BUSY) >= IN_USE_PERCENT ||
                     sample_get(latest, METRIC_COMPUTE_PROCESSES);
}

static void finish(struct request *request, struct outcome outcome, const struct sample *fresh,
                   struct sensors *channels)
{
    struct monitor *monitor = request->userdata;
    struct device *device = request->device;
    struct source *source = request->for_vendor ? &device->vendor_source : &device->kernel;
    uint64_t now = monitor->clock.now_usec;
    char explanation[TEXT_SIZE];

    if (request->for_vendor && outcome.status == STATUS_OK)
        classify(monitor, device, fresh, &outcome, explanation);
    if (source->silent || request->groups & ~(GROUP_LOAD | GROUP_PROCESSES))
        monitor->events |= MONITOR_CHANGED;
    source->pending = source->silent = false;
    source->held_worker = request->worker_id;
    failures_note(monitor, source, &outcome,
                  outcome.is_shared ? device->backend->name : device->id);
    source->wanted = source->failures ? 0 : source->wanted;
    source->awaited &= source->wanted;

    /* The kernel's worker was killed, or memory ran out. That says nothing of the device. */
    if (outcome.status == STATUS_SKIPPED && !request->for_vendor)
        return;

    take_values(monitor, request, source, fresh, outcome.status == STATUS_OK);
    if (request->groups & GROUP_THERMAL || outcome.status != STATUS_OK)
        update_sensors(monitor, device, source, outcome.status, channels);
    if (request->for_vendor && device->backend->groups & GROUP_FACTS &&
        (request->groups & GROUP_FACTS || outcome.status != STATUS_OK))
        schedule_facts(monitor, device);
    if (request->groups & (GROUP_FACTS | GROUP_COUNTERS) || !monitor->is_reading)
        source->polled_usec = now;
    if (outcome.status < STATUS_TIMEOUT && request->groups & (GROUP_LOAD | GROUP_PROCESSES)) {
        source->took_usec = now - (uint64_t)request->began.steady_usec;
        monitor->answered_usec[request->for_vendor] = now;
    }
}

void replies_take(struct request *request, enum status status, json_object *reply)
{
    struct monitor *monitor = request->userdata;
    struct source *kernel = &request->device->kernel;
    const char *off_the_bus = DEVICE_STOPPED(request->device, PCIE_OFF_THE_BUS);
    struct outcome outcome = { status, request->groups, request->began,
                               .is_shared =
                                   status == STATUS_TIMEOUT && streq(request->step, STEP_LIBRARY) };
    cleanup(sensors_clear) struct sensors channels = { 0 };
    cleanup(sample_clear) struct sample fresh = { 0 };

    sample_from_record(&fresh, doc_get(reply, "values"));
    if (doc_get(reply, "error") || sensors_read(doc_get(reply, "sensors"), &channels) < 0)
        outcome.status = STATUS_SKIPPED;
    if (doc_bool(reply, "lost") && !source_reports_loss(kernel))
        outcome = (struct outcome){ STATUS_LOST, request->groups, .cause = CAUSE_OFF_THE_BUS,
                                    off_the_bus };

    /* It has none for the moment in which it is renamed. */
    if (doc_length(doc_get(reply, "ports")))
        doc_replace(&kernel->ports, json_object_get(doc_get(reply, "ports")));
    /* A rate over a shorter span would be noise. */
    if (doc_bool(reply, "has_counters"))
        kernel->not_before = monitor->clock.now_usec + RATE_SPAN_USEC;
    if (doc_bool(reply, "again") && !(monitor->is_quick && monitor->is_reading) &&
        !request->is_repeat) {
        kernel->wanted |= request->groups;
        kernel->repeats = true;
    }
    finish(request, outcome, &fresh, &channels);
}

void replies_replay(struct request *request)
{
    cleanup(sensors_clear) struct sensors none = { 0 };
    cleanup(sample_clear) struct sample fresh = { 0 };

    answers_replay(request->userdata, request->device, &fresh);
    finish(request, (struct outcome){ STATUS_OK, request->groups, request->began }, &fresh, &none);
}
