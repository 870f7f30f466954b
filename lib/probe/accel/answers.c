#include "probe/accel/answers.h"

#include <inttypes.h>

#include "model/metrics.h"

static bool is_turned_off(const struct scan *scan)
{
    return root_is_live(scan->root) && !scan->probe->config->vendor_tools;
}

/* What was true only at the moment that the tool ran. */
static void forget_readings(json_object *record)
{
    if (!json_object_is_type(record, json_type_object))
        return;
    json_object_object_del(record, "throttling");
    json_object_object_del(record, "may_be_throttling");
    FOREACH (metric, metrics)
        json_object_object_del(record, metric->key);
}

/* sysfs makes the driver link anew at each bind, with a new inode. */
static const char *binding(struct scan *scan, const struct device *device, char *buffer,
                           size_t size)
{
    return text_format(buffer, size, "%04x:%04x %s %s %" PRIu64, device->vendor_id,
                       device->device_id, device->module, device->driver_version,
                       root_identity(scan->root, DEVICE_FILE(device, "driver")));
}

static json_object *remembered(struct scan *scan, const char *topic, const struct device *device)
{
    json_object *record = doc_find(doc_get(scan->probe->answers, topic), "bus_id", device->bus_id);
    char now[256];

    if (!root_is_live(scan->root))
        return record;
    if (!doc_is(record, "binding", binding(scan, device, now, sizeof now)))
        return NULL;
    forget_readings(record);
    return record;
}

static int64_t count_nodes(const struct scan *scan, const struct tool *tool)
{
    cleanup(strv_clear) struct strv names = root_list(scan->root, "/dev", tool->nodes);

    return (int64_t)names.count;
}

/* Without privileges a library cannot make its nodes, so a try before they came does not count. */
static bool came_too_early(const struct scan *scan, const struct tool *tool, json_object *answer)
{
    return tool->nodes && !doc_bool(answer, "complete") &&
           doc_int(answer, "nodes_seen") < count_nodes(scan, tool);
}

static bool has_rested(json_object *record)
{
    return (int64_t)now_usec(CLOCK_BOOTTIME) >= doc_int(record, "retry_usec");
}

static bool is_due(const struct scan *scan, const struct tool *tool, const struct device *device,
                   bool one_sleeps)
{
    const struct probe *probe = scan->probe;
    json_object *before = device_answer(device, tool);
    bool would_wake = device->asleep || (tool->touches_all && one_sleeps);

    if (!root_is_live(scan->root))
        return false;
    if (tool->harmless)
        return !doc_bool(before, "complete");
    if (!device->ready)
        return false;
    if (!before || came_too_early(scan, tool, before))
        return !would_wake || (tool->may_wake && !probe->never_wake);
    if (would_wake)
        return false;
    if (!probe->trust_answers)
        return true;

    bool may_be_lost = tool->has_readings && !probe->is_polled && !device->resting;
    return (!doc_bool(before, "complete") || may_be_lost) && has_rested(before);
}

/* Whether the tool got as far as looking at the device. */
static bool is_news(json_object *record)
{
    return record && !doc_get(record, "start_status");
}

/* A query that fails takes no fact away. */
static int keep_facts(json_object *record, json_object *before)
{
    int r = 0;

    if (!json_object_is_type(before, json_type_object))
        return 0;
    json_object_object_foreach (before, key, value)
        if (!doc_get(record, key) && !streq(key, "start_status"))
            keep_error(&r, doc_set(record, key, json_object_get(value)));
    return r;
}

/*
 * Says when to ask again: soon after a failure, then less and less often. A try `is_costly` if it
 * would hold up every scan, or keep a card awake.
 */
static int set_retry(struct scan *scan, json_object *record, bool complete, bool is_costly)
{
    const struct config *config = scan->probe->config;
    int64_t failures = complete ? 0 : MIN(MAX(doc_int(record, "failures"), 0), 16) + 1;
    uint64_t rest = MIN(config->fast_poll_usec << MAX(failures - 1, 0), config->check_usec);

    if (!complete && is_costly)
        rest = MAX(rest, 2 * config->check_usec);
    if (!complete)
        probe_look_again(scan->probe, rest);
    return doc_set_bool(record, "complete", complete) ?: doc_set_int(record, "failures", failures)
               ?: doc_set_int(record, "retry_usec", (int64_t)(now_usec(CLOCK_BOOTTIME) + rest));
}

/* Gives the device a record from what the tool said just now, if anything, and said before. */
static int renew(struct scan *scan, const struct tool *tool, struct device *device,
                 json_object *fresh, int result)
{
    json_object *record = fresh ? json_object_get(fresh) : json_object_new_object();
    bool answered = is_news(fresh) && !doc_int(fresh, "status");
    char now[256];

    device->answer_is_news |= !tool->harmless && is_news(fresh);
    int r = doc_set_string(record, "bus_id", device->bus_id);
    keep_error(&r, keep_facts(record, device_answer(device, tool)));
    keep_error(&r, doc_set_string(record, "binding", binding(scan, device, now, sizeof now)));
    if (tool->nodes)
        keep_error(&r, doc_set_int(record, "nodes_seen", count_nodes(scan, tool)));

    bool complete = answered && (!tool->is_complete || tool->is_complete(device, record));
    keep_error(&r, tool->harmless ? doc_set_bool(record, "complete", complete)
                                  : set_retry(scan, record, complete,
                                              result == -ETIMEDOUT || device->may_doze));
    return keep_error(&r, doc_set(device->answers, tool->topic, record));
}

static bool concerns(const struct tool *tool, const struct device *device)
{
    return device->bus_id[0] && (tool->concerns ? tool->concerns(device)
                                                : device->driver->tool == tool && device->bound);
}

void answers_ask(struct scan *scan, const struct tool *tool)
{
    cleanup(doc_freep) json_object *fresh = json_object_new_array();
    cleanup(strv_clear) struct strv arguments = { 0 };
    json_object *kept = json_object_new_array();
    bool one_sleeps = false, due[LIMIT_ACCELERATORS] = { 0 };
    int r = doc_set(scan->answers, tool->topic, kept);

    if (is_turned_off(scan) && !tool->harmless)
        return;
    for (size_t i = 0; i < scan->count; i++)
        one_sleeps |= concerns(tool, scan->devices[i]) && scan->devices[i]->asleep;
    SCAN_FOREACH (device, scan) {
        if (!concerns(tool, device))
            continue;

        json_object *record = remembered(scan, tool->topic, device);
        if (record)
            keep_error(&r, doc_set(device->answers, tool->topic, json_object_get(record)));
        device->answer_is_news |= !root_is_live(scan->root) && !tool->harmless && is_news(record);
        due[device_index] = is_due(scan, tool, device, one_sleeps);
        if (due[device_index])
            keep_error(&r, tool->add_arguments ? tool->add_arguments(device, &arguments)
                                               : strv_add(&arguments, device->bus_id));
    }

    int result = r == 0 && arguments.count ? tool->run(scan->probe, &arguments, fresh) : 0;
    SCAN_FOREACH (device, scan) {
        if (r == 0 && due[device_index])
            r = renew(scan, tool, device, doc_find(fresh, "bus_id", device->bus_id), result);
        if (r == 0 && device_answer(device, tool))
            r = doc_append(kept, json_object_get(device_answer(device, tool)));
    }
    scan_check(scan, r);
}

static bool is_list_due(const struct probe *probe, json_object *records)
{
    if (!probe->trust_answers || !doc_length(records))
        return true;
    DOC_FOREACH (record, records)
        if ((!doc_bool(record, "complete") || !probe->is_polled) && has_rested(record))
            return true;
    return false;
}

/* A device that is lost cannot give its address, and is known by its place in the list. */
static int renew_list(struct scan *scan, json_object *fresh, json_object *before)
{
    int r = 0;

    DOC_FOREACH (record, fresh) {
        bool complete = !doc_int(record, "status") && doc_get(record, "mem_bytes");

        keep_error(&r,
                   keep_facts(record, doc_get(record, "bus_id")
                                          ? doc_find(before, "bus_id", doc_string(record, "bus_id"))
                                          : doc_at(before, record_index)));
        keep_error(&r, set_retry(scan, record, complete, false));
    }
    return r;
}

json_object *answers_list(struct scan *scan, const struct tool *tool, bool *ret_is_news)
{
    cleanup(doc_freep) json_object *fresh = json_object_new_array();
    json_object *records = doc_get(scan->probe->answers, tool->topic);
    bool is_live = root_is_live(scan->root);
    int r = 0;

    if (is_turned_off(scan))
        return NULL;
    DOC_FOREACH (record, is_live ? records : NULL)
        forget_readings(record);
    /* A run that failed says nothing, unless it is all that there is to go by. */
    if (is_live && is_list_due(scan->probe, records) &&
        (tool->run(scan->probe, &(struct strv){ 0 }, fresh) == 0 || !doc_length(records))) {
        r = renew_list(scan, fresh, records);
        records = fresh;
    }
    if (!records)
        return NULL;

    keep_error(&r, doc_set(scan->answers, tool->topic, json_object_get(records)));
    scan_check(scan, r);
    *ret_is_news = !is_live || records == fresh;
    return r < 0 ? NULL : records;
}
