#include "probe/readings/lane.h"

#include "device/drivers.h"

/* Our own reads make a device look a little busy. */
enum { IN_USE_PERCENT = 10 };

struct lane *lane_new(json_object *device, struct root *root, struct worker worker)
{
    struct lane *lane = calloc(1, sizeof *lane);

    if (!lane)
        return NULL;
    lane->device = json_object_get(device);
    lane->id = doc_string(device, "id");
    lane->out_of_reach = doc_bool(device, "out_of_reach");
    lane->worker = worker;
    lane->driver = drivers_find(device);
    lane->gauges = lane->pass.gauges = lane->driver->gauges ?: &plain_gauges;
    lane->tool = lane->gauges->tool ?: lane->driver->tool;
    lane->pass.gauge = (struct gauge){ root, device };
    if (!drivers_locate(root, device, lane->pass.gauge.folder))
        lane->pass.gauge.folder[0] = '\0';
    return lane;
}

void lane_free(struct lane *lane)
{
    worker_end(&lane->worker);
    pass_clear(&lane->pass);
    json_object_put(lane->device);
    json_object_put(lane->answer);
    free(lane->order.holders);
    free(lane);
}

static unsigned parts_to_read(const struct lane *lane)
{
    const struct gauges *gauges = lane->gauges;
    bool may_disturb = lane->access == ACCESS_READ;
    unsigned parts = 0;

    if (lane->with_values && gauges->sample_quietly)
        parts |= PASS_QUIET_FILES;
    /* Where the helper tells all, the files have nothing to add. */
    if (lane->with_values && gauges->sample && may_disturb &&
        !(lane->asked && gauges->helper_lists_processes))
        parts |= PASS_WAKING_FILES;
    if (lane->with_processes && !gauges->helper_lists_processes &&
        (may_disturb || !text_has_word(gauges->waking_clients, doc_string(lane->device, "driver"))))
        parts |= PASS_CLIENTS;
    return parts && lane->quick ? parts | PASS_HASTY : parts;
}

static bool owns_node(const struct lane *lane, const struct strv *own, const char *node)
{
    DOC_FOREACH (path, doc_get(lane->device, "nodes"))
        if (streq(basename(json_object_get_string(path) ?: ""), node))
            return true;
    return strv_contains(own, node);
}

static int take_holders(struct lane *lane, const struct drm_clients *clients)
{
    const struct gauge *gauge = &lane->pass.gauge;
    struct pass_order *order = &lane->order;

    /* The profile names only the nodes that computing needs. */
    cleanup(strv_clear) struct strv own = root_list(gauge->root, GAUGE_FILE(gauge, "drm"), "");
    order->holders = calloc(clients->n_holders, sizeof *order->holders);
    if (!order->holders)
        return -ENOMEM;
    for (size_t i = 0; i < clients->n_holders; i++)
        if (owns_node(lane, &own, clients->holders[i].node))
            order->holders[order->n_holders++] = clients->holders[i];
    return 0;
}

int lane_start(struct lane *lane, const struct drm_clients *clients)
{
    free(lane->order.holders);
    lane->order = (struct pass_order){ parts_to_read(lane) };

    int r =
        lane->order.parts & PASS_CLIENTS && clients->n_holders ? take_holders(lane, clients) : 0;
    if (r == 0 && lane->worker.start && lane->order.parts)
        r = worker_order(&lane->worker, &lane->pass, &lane->order);
    else if (r == 0)
        pass_begin(&lane->pass, &lane->order);
    lane->started = r == 0;
    return r;
}

/* One process may have several entries, one for each partition that it is on. */
static int take_helper_processes(struct lane *lane)
{
    int r = 0;

    doc_replace(&lane->pass.processes, json_object_new_array());
    DOC_FOREACH (item, doc_get(lane->answer, "processes")) {
        if (!doc_get(item, "pid"))
            continue;

        json_object *entry = users_entry(lane->pass.processes, doc_int(item, "pid"));
        if (!entry)
            return -ENOMEM;
        if (doc_get(item, "process_bytes"))
            keep_error(&r,
                       doc_set_int(entry, "mem_bytes",
                                   doc_int(entry, "mem_bytes") + doc_int(item, "process_bytes")));
        if (doc_get(item, "busy_percent"))
            keep_error(&r, doc_set_int(entry, "busy_percent", doc_int(item, "busy_percent")));
    }
    return r;
}

static int report_processes(struct lane *lane, const struct drm_clients *clients,
                            json_object *reading)
{
    bool by_helper = lane->gauges->helper_lists_processes;
    bool hidden = by_helper ? doc_int(lane->answer, "processes_hidden") : clients->hidden;

    int r = by_helper && doc_get(lane->answer, "processes") ? take_helper_processes(lane) : 0;
    if (r == 0 && lane->pass.processes)
        r = users_describe(lane->pass.gauge.root, lane->pass.processes)
                ?: doc_set(reading, "processes", json_object_get(lane->pass.processes));
    return r == 0 && hidden ? doc_set_bool(reading, "processes_hidden", true) : r;
}

static int report_values(struct lane *lane, json_object *reading)
{
    struct gauge *gauge = &lane->pass.gauge;
    json_object *instances = doc_get(lane->answer, "instances");

    gauge->sample = lane->pass.sample;
    if (lane->answer)
        sample_from_record(&gauge->sample, lane->answer);
    if (lane->answer && lane->gauges->take_answer)
        lane->gauges->take_answer(gauge, lane->answer);
    gauge_drop_absurd(gauge);
    return sample_to_record(&gauge->sample, reading)
               ?: instances ? doc_set(reading, "instances", json_object_get(instances))
                            : 0;
}

int lane_report(struct lane *lane, const struct drm_clients *clients, json_object *reading)
{
    int r = lane->access == ACCESS_ASLEEP ? doc_set_bool(reading, "asleep", true) : 0;

    if (r == 0 && (lane->worker.is_busy || lane->asked) && lane->access == ACCESS_READ)
        r = doc_set_bool(reading, "silent", true);
    if (r < 0 || !lane->started || lane->worker.is_busy)
        return r;

    pass_finish(&lane->pass, &lane->order);
    if (lane->with_values)
        r = report_values(lane, reading);
    if (lane->access == ACCESS_RESTING && !lane->quick)
        keep_error(&r, doc_set_bool(reading, "resting", true));
    /* Files that wake nothing need no rest. */
    if (lane->access == ACCESS_READ && (lane->gauges->sample || lane->gauges->ask_helper) &&
        root_is_live(lane->pass.gauge.root) && lane->with_values)
        rest_note_read(&lane->rest, &lane->pass.gauge, lane->gauges,
                       sample_get(&lane->pass.gauge.sample, METRIC_BUSY) >= IN_USE_PERCENT ||
                           doc_int(lane->answer, "compute_processes"),
                       now_usec(CLOCK_MONOTONIC));
    return r == 0 && lane->with_processes ? report_processes(lane, clients, reading) : r;
}
