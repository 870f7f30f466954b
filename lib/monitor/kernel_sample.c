#include "monitor/kernel_sample.h"

#include "device/drivers.h"
#include "device/drm_usage.h"
#include "device/pcie.h"
#include "device/plain.h"
#include "device/ports.h"

/* Counters that are older than this say little of now. */
#define MOST_SPAN_USEC (5 * USEC_PER_SEC)

/* What a device's last sample of its load leaves for the rates of the next. */
struct baseline {
    struct baseline *next;
    char id[96];
    unsigned groups;
    bool quiet;
    uint64_t usec; /* 0 unless it had counters */
    struct counters counters;
    struct drm_usage usage;
};

void handlers_clear(struct handlers *handlers)
{
    for (struct baseline *baseline; (baseline = handlers->baselines); free(baseline)) {
        handlers->baselines = baseline->next;
        drm_usage_clear(&baseline->usage);
    }
    drm_clients_clear(&handlers->clients);
}

/* A device has one request at a time, so only the list needs the lock. NULL without memory. */
static struct baseline *find_baseline(struct handlers *handlers, const char *id)
{
    pthread_mutex_lock(&handlers->lock);

    struct baseline *found = handlers->baselines;
    while (found && !streq(found->id, id))
        found = found->next;
    if (!found && (found = calloc(1, sizeof *found))) {
        TEXT_COPY(found->id, id);
        found->next = handlers->baselines;
        handlers->baselines = found;
    }
    pthread_mutex_unlock(&handlers->lock);
    return found;
}

/* Copies the descriptors of the device's nodes. One walk of /proc serves all of a round. */
static int find_holders(struct handlers *handlers, struct worker_call *call,
                        const struct device *device, struct drm_clients *own)
{
    /* The profile names only the nodes that computing needs. */
    cleanup(strv_clear) struct strv nodes = root_list(call->root, DEVICE_FILE(device, "drm"), "");
    struct drm_clients *all = &handlers->clients;
    int64_t round = doc_int(call->request, "round");
    char *cursor = TEXT("%s", device->nodes);
    int r = 0;

    for (const char *node; (node = text_next_word(&cursor));)
        keep_error(&r, strv_add(&nodes, basename(node)));

    pthread_mutex_lock(&handlers->lock);
    if (handlers->clients_round != round)
        keep_error(&r, drm_clients_take(all, call->root));
    handlers->clients_round = round;
    own->hidden = all->hidden;
    own->holders = calloc(all->n_holders + 1, sizeof *own->holders);
    for (size_t i = 0; own->holders && i < all->n_holders; i++)
        if (strv_contains(&nodes, all->holders[i].node))
            own->holders[own->n_holders++] = all->holders[i];
    pthread_mutex_unlock(&handlers->lock);
    return own->holders ? r : -ENOMEM;
}

static int sample_clients(struct handlers *handlers, struct worker_call *call,
                          struct sampler *sampler, struct drm_usage *usage)
{
    cleanup(drm_clients_clear) struct drm_clients clients = { 0 };
    json_object *processes = json_object_new_array();

    sample_set_list(&sampler->sample, METRIC_PROCESSES, processes);

    int r = processes ? find_holders(handlers, call, sampler->device, &clients) : -ENOMEM;
    sample_set(&sampler->sample, METRIC_PROCESSES_HIDDEN, clients.hidden);
    return r ?: drm_usage_read(usage, sampler, clients.holders, clients.n_holders, processes);
}

static void sample_files(struct sampler *sampler, const struct strv *ignored_sensors)
{
    const struct device *device = sampler->device;

    FOREACH (value, sampler->counters.values)
        *value = -1;
    sampler->counters.usec = now_usec(CLOCK_MONOTONIC);

    /* The bridges above a device that is lost may tell why. */
    if (sampler->groups & GROUP_COUNTERS && device->bus_id[0])
        pcie_sample_counters(sampler);
    if (device->reason == REASON_NOT_RESPONDING || device->is_nic)
        return;
    sampler_read_hwmon(sampler, ignored_sensors);
    (device->driver->sample ?: sample_plain)(sampler);
}

/* Returns 1 if it has counters, and no rates of them yet. */
static int sample_with_rates(struct handlers *handlers, struct worker_call *call,
                             struct sampler *sampler, const struct strv *ignored_sensors)
{
    struct baseline *last = find_baseline(handlers, sampler->device->id);
    unsigned groups = sampler->groups & (GROUP_LOAD | GROUP_PROCESSES);

    if (!last)
        return -ENOMEM;

    bool has_baseline = last->usec && (last->groups & groups) == groups &&
                        last->quiet == sampler->quiet &&
                        now_usec(CLOCK_MONOTONIC) - last->usec <= MOST_SPAN_USEC;
    if (!has_baseline)
        drm_usage_clear(&last->usage);

    int r = groups & GROUP_PROCESSES ? sample_clients(handlers, call, sampler, &last->usage) : 0;
    if (r < 0)
        return r;
    sample_files(sampler, ignored_sensors);
    if (has_baseline)
        sampler_take_rates(sampler, &last->counters);

    bool has_counters = drm_usage_has_engines(&last->usage);
    FOREACH (value, sampler->counters.values)
        has_counters |= *value >= 0;
    last->groups = groups;
    last->quiet = sampler->quiet;
    last->counters = sampler->counters;
    last->usec = has_counters ? now_usec(CLOCK_MONOTONIC) : 0;

    if (groups & GROUP_PROCESSES)
        r = processes_describe(call->root, sample_list(&sampler->sample, METRIC_PROCESSES));
    r = r ?: doc_set_bool(call->reply, "has_counters", has_counters);
    return r ?: has_counters && !has_baseline;
}

static int write_reply(const struct sampler *sampler, json_object *reply)
{
    json_object *values = json_object_new_object();

    int r = doc_set(reply, "values", values);
    r = r ?: sample_to_record(&sampler->sample, sampler->groups, values);
    return r ?: doc_set(reply, "sensors", sensors_write(&sampler->sensors, THERMAL_UNKNOWN));
}

int handle_kernel_sample(struct handlers *handlers, struct worker_call *call)
{
    json_object *record = doc_get(call->request, "device");
    cleanup(strv_clear) struct strv ignored = { 0 };
    struct device device = { .driver = drivers_find(record) };
    struct sampler sampler = { call->root, &device, (unsigned)doc_int(call->request, "groups"),
                               doc_bool(call->request, "quiet") };

    device_read(&device, record);
    if (!step_begin(&call->steps, device.id))
        return 0;
    if (!sampler.quiet && device.reason != REASON_NOT_RESPONDING &&
        pcie_is_off_the_bus(call->root, &device) > 0)
        return doc_set_bool(call->reply, "lost", true);

    int r = doc_strings(doc_get(call->request, "ignore_sensors"), &ignored);
    if (r == 0 && sampler.groups & (GROUP_LOAD | GROUP_PROCESSES))
        r = sample_with_rates(handlers, call, &sampler, &ignored);
    else if (r == 0)
        sample_files(&sampler, &ignored);
    if (r == 0 && device.has_ports && device.reason != REASON_NOT_RESPONDING)
        r = doc_set(call->reply, "ports",
                    ports_read(call->root, &device, doc_get(call->request, "ports")));
    if (r >= 0)
        r = doc_set_bool(call->reply, "again", r > 0) ?: write_reply(&sampler, call->reply);
    sample_clear(&sampler.sample);
    sensors_clear(&sampler.sensors);
    return r;
}
