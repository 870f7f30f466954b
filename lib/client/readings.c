#include "client/readings.h"

#include "client/local.h"
#include "client/remote.h"
#include "client/turns/claims.h"
#include "device/drivers.h"
#include "device/sampler.h"
#include "host/process.h"
#include "model/profile.h"
#include "model/term_field.h"
#include "monitor/views.h"

/* `daemons` are the readings that are already there, or NULL. */
static int read_here(hwprobe *context, json_object *profile, unsigned needs, json_object *daemons,
                     json_object **ret_readings)
{
    int r = local_prepare(context) ?: monitor_use_profile(context->monitor, profile);
    struct monitor *monitor = context->monitor;

    if (r < 0)
        return r;

    monitor->readings = daemons;
    monitor_request(monitor, needs);
    r = monitor_wait(monitor, context->deadline, &context->error);
    monitor_reap(monitor);
    monitor->readings = NULL;
    return r ?: (*ret_readings = view_readings(monitor, profile)) ? 0 : -ENOMEM;
}

/* Copies what `readings` lacks. Keys that only a newer daemon knows go along. */
static int fill_in(json_object *readings, json_object *others)
{
    int r = 0;

    DOC_FOREACH (reading, readings) {
        json_object *other = records_match(others, reading);

        if (!other)
            continue;
        json_object_object_foreach (other, key, value)
            if (!doc_get(reading, key))
                keep_error(&r, doc_set(reading, key, json_object_get(value)));
    }
    return r;
}

static int add_processes(hwprobe *context, json_object *profile, json_object *readings)
{
    cleanup(doc_freep) json_object *own = NULL;

    int r = read_here(context, profile, NEED_PROCESSES, readings, &own);
    DOC_FOREACH (reading, own) {
        json_object *daemons = doc_at(readings, reading_index);

        /* The daemon's word on the device's state stands. */
        json_object_object_del(reading, "resting");
        if (doc_get(daemons, "process_count") && !doc_int(daemons, "process_count"))
            keep_error(&r, doc_set(reading, "processes", json_object_new_array()));
    }
    return r ?: fill_in(readings, own);
}

/* Only if each process tells its share, and there is one to show that the driver does. */
static int add_up(json_object *reading, enum metric metric, const char *share_key)
{
    int64_t sum = 0;

    if (doc_get(reading, metrics[metric].key) || doc_bool(reading, "processes_hidden") ||
        !doc_length(doc_get(reading, "processes")))
        return 0;
    DOC_FOREACH (process, doc_get(reading, "processes")) {
        if (!doc_get(process, share_key))
            return 0;
        sum = MIN(sum + doc_int(process, share_key), metrics[metric].most);
    }
    return doc_set_int(reading, metrics[metric].key, sum);
}

static int add_totals(json_object *devices, json_object *readings)
{
    int r = 0;

    DOC_FOREACH (reading, readings) {
        r = r ?: add_up(reading, METRIC_BUSY, "busy_percent");
        if (drivers_find(doc_at(devices, reading_index))->totals_from_clients)
            r = r ?: add_up(reading, METRIC_MEM_USED, "mem_bytes");
    }
    return r;
}

/* Here and not in the worker, where a slow directory service would pass for a hung driver. */
static int add_users(hwprobe *context, json_object *readings)
{
    struct user_names names = { 0 };
    int r = 0;

    DOC_FOREACH (reading, readings)
        DOC_FOREACH (process, doc_get(reading, "processes"))
            keep_error(&r, doc_set_known_string(process, "user",
                                                process_user(context->monitor->root,
                                                             doc_int(process, "pid"), &names)));
    return r;
}

static int add_claimed(hwprobe *context, json_object *devices, json_object *readings)
{
    cleanup(lock_table_close) struct lock_table table = LOCK_TABLE_INIT;
    int r = 0;

    if (lock_table_open(&table, context->root_folder, NULL) < 0)
        return 0;

    bool has_locks = !lock_table_is_empty(&table);
    DOC_FOREACH (reading, readings) {
        cleanup(claims_clear) struct claims claims = { 0 };

        r = r ?: has_locks ? claims_find(&table, doc_at(devices, reading_index), &claims) : 0;
        r = r ?: doc_set_bool(reading, "claimed", claims.count);
    }
    return r;
}

static bool has_quiet_files(json_object *devices)
{
    DOC_FOREACH (device, devices)
        if (drivers_find(device)->quiet_files)
            return true;
    return false;
}

static bool backend_lists_processes(json_object *devices)
{
    DOC_FOREACH (device, devices)
        if (drivers_find(device)->backend &&
            drivers_find(device)->backend->groups & GROUP_PROCESSES)
            return true;
    return false;
}

static bool daemon_has_read(hwprobe *context, json_object **ret_readings)
{
    bool answered = context_uses_daemon(context) &&
                    remote_get(context, (struct bus_call){ "Read" }, ret_readings) == 0;

    /* A failure there is only a reason to read by ourselves, if we may. */
    if (!context->only_daemon)
        context->error.message[0] = '\0';
    return answered;
}

int readings_take(hwprobe *context, json_object *profile, unsigned flags,
                  json_object **ret_readings)
{
    json_object *devices = profile_devices(profile);
    cleanup(doc_freep) json_object *readings = view_readings(NULL, profile), *values = NULL;
    bool processes = flags & HWPROBE_READ_PROCESSES, quick = flags & HWPROBE_READ_QUICK;
    int r = readings ? 0 : -ENOMEM;

    /* A saved profile's devices are not this machine's, whatever their ids. */
    if (r < 0 || !doc_length(devices) || profile_is_override(profile) ||
        (quick && !has_quiet_files(devices)))
        processes = false;
    else if (!quick && (context->only_daemon || !(flags & READ_AFRESH)) &&
             daemon_has_read(context, &values))
        r = fill_in(readings, values) ?: processes ? add_processes(context, profile, readings) : 0;
    else if (context->only_daemon && !quick)
        r = error_set(&context->error, -EHOSTUNREACH, "no readings: %s",
                      error_text(&context->error, -EHOSTUNREACH));
    else {
        processes |= flags & READ_AHEAD && backend_lists_processes(devices);
        unsigned needs = NEED_LOAD | (processes ? NEED_PROCESSES : 0) | (quick ? NEED_QUICK : 0);
        r = read_here(context, profile, needs, NULL, &values) ?: fill_in(readings, values);
    }

    if (r == 0 && processes)
        r = add_totals(devices, readings) ?: add_users(context, readings);
    if (r == 0 && doc_length(devices) && !profile_is_override(profile))
        r = add_claimed(context, devices, readings);
    if (r == 0)
        *ret_readings = steal(readings);
    return r;
}

int readings_for_terms(hwprobe *context, json_object *profile, unsigned needs,
                       json_object **ret_readings)
{
    return needs & NEEDS_READINGS ? readings_take(context, profile, 0, ret_readings) : 0;
}

int hwprobe_read(hwprobe *probe, const hwprobe_record *profile, unsigned flags,
                 hwprobe_record **ret_readings)
{
    json_object *readings = NULL;

    context_begin(probe);
    if (flags & ~(unsigned)(HWPROBE_READ_PROCESSES | HWPROBE_READ_QUICK))
        return error_set(&probe->error, -EINVAL, "unknown flags %#x; use HWPROBE_READ_*", flags);

    int r = readings_take(probe, record_doc(profile), flags, &readings);
    return r < 0 ? context_end(probe, r)
                 : context_end_with_list(probe, "readings", readings, ret_readings);
}
