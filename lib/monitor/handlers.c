#include "monitor/handlers.h"

#include "device/enumerate.h"
#include "device/host_sensors.h"
#include "drivers/wsl/windows.h"
#include "host/caches.h"
#include "host/cpu.h"
#include "host/host.h"
#include "host/identity.h"
#include "host/memory.h"
#include "host/supply.h"
#include "model/profile.h"
#include "monitor/kernel_sample.h"

static bool begin_step(struct steps *steps, const char *name, uint64_t usec)
{
    struct worker_call *call = (struct worker_call *)steps;

    if (*name && doc_lists(call->request, "skip", name))
        return false;
    if (call->announce(call, name, usec) || !*name)
        return true;
    root_refuse(call->root, -EWOULDBLOCK, "");
    return false;
}

static bool is_blank(json_object *facts, const char *key)
{
    return !doc_int(facts, key) && !doc_length(doc_get(facts, key));
}

/* No machine loses all its memory or all its CPU's features. That is a read that failed. */
static int keep_last_facts(struct worker_call *call, json_object *facts)
{
    static const struct {
        const char *sign, *keys;
    } sources[] = {
        { "cpu_flags", "arch board cpu_model cpu_flags cpu_flags_common n_logical n_physical "
                       "n_packages clusters" },
        { "ram_total_bytes", "ram_total_bytes ram_available_bytes" },
    };
    json_object *previous = doc_get(call->request, "previous");
    bool is_incomplete = root_is_live(call->root) &&
                         (is_blank(facts, "ram_total_bytes") ||
                          (is_blank(facts, "cpu_flags") && doc_is(facts, "cpu_model", "")));
    int r = 0;

    FOREACH (source, sources) {
        char *cursor = TEXT("%s", source->keys);

        if (!is_blank(facts, source->sign) || is_blank(previous, source->sign))
            continue;
        for (const char *key; (key = text_next_word(&cursor));)
            keep_error(&r, doc_set(facts, key, doc_copy(doc_get(previous, key))));
        is_incomplete = true;
    }
    return r ?: doc_set_bool(call->reply, "incomplete", is_incomplete);
}

/* A balloon driver moves MemTotal without a uevent, and shared GPU memory follows it. */
static int read_host(struct worker_call *call, json_object *facts, bool with_cpus)
{
    struct root *root = call->root;
    struct cpuset online = { 0 };

    int r = with_cpus ? probe_cpu(root, facts, &online) : 0;
    r = r ?: probe_memory(root, facts);
    r = r ?: keep_last_facts(call, facts);
    if (r < 0 || !with_cpus)
        return r;
    r = probe_caches(root, facts) ?: probe_host(root, facts);
    return r ?: probe_dimms(root, facts) ?: probe_numa(root, &online, facts);
}

static json_object *new_devices(const struct scan *scan)
{
    cleanup(doc_freep) json_object *by_id = json_object_new_object();

    DEVICE_FOREACH (device, &scan->devices)
        if (!device->ignored && doc_set(by_id, device->id, device_write(device)) < 0)
            return NULL;
    return steal(by_id);
}

static int read_devices(struct worker_call *call, json_object *facts)
{
    json_object *request = call->request, *reply = call->reply;
    cleanup(doc_freep) json_object *previous = json_object_new_object();
    cleanup(config_clear) struct config config = {
        .vendor_tools = doc_bool(request, "vendor_tools"),
        .vendor_timeout_usec = (uint64_t)doc_int(request, "timeout_usec"),
    };
    cleanup(scan_clear) struct scan scan = {
        call->root,
        &call->steps,
        &config,
        facts,
        doc_get(request, "known"),
        previous,
        doc_get(request, "answers"),
        doc_bool(request, "resumed"),
        doc_get(request, "remembered_nics"),
    };
    int r = doc_strings(doc_get(request, "ignore_devices"), &config.ignore_devices);

    DOC_FOREACH (device, profile_devices(doc_get(request, "previous")))
        keep_error(&r, doc_set(previous, record_id(device), json_object_get(device)));
    r = r ?: scan_accelerators(&scan);
    if (r == -EAGAIN)
        return error_set(&call->error, -ESTALE, "a device vanished while it was being read");
    if (r == 0 && doc_bool(request, "windows"))
        r = windows_add_devices(&scan, facts);
    return r ?: classify_accelerators(facts)
             ?: doc_set(reply, "devices", new_devices(&scan))
             ?: doc_set(reply, "answers", json_object_get(scan.answers))
             ?: doc_set(reply, "tried_names", doc_new_strings(&scan.tried_names));
}

static int read_host_health(struct worker_call *call)
{
    char controllers[64] = "";
    int64_t errors = memory_count_errors(call->root, controllers);

    int r = doc_set_int(call->reply, "memory_errors", errors)
                ?: doc_set_string(call->reply, "memory_controllers", controllers);
    return r < 0 || !doc_bool(call->request, "identity")
               ? r
               : doc_set(call->reply, "identity", identity_read(call->root));
}

static int handle_scan(struct handlers *handlers, struct worker_call *call)
{
    json_object *host = doc_get(call->request, "host"), *profile = NULL;
    cleanup(doc_freep) json_object *facts = host ? doc_copy(host) : json_object_new_object();
    int r = facts ? 0 : -ENOMEM;

    if (r == 0 && doc_bool(call->request, "devices"))
        r = read_host(call, facts, !host) ?: read_devices(call, facts) ?: read_host_health(call);
    if (doc_bool(call->request, "supply"))
        r = r ?: probe_supply(call->root, &call->steps, facts);
    r = root_take_refusal(call->root, &call->error) ?: r;

    /* The worker that takes over need not read the CPUs again. */
    if (r == -EWOULDBLOCK)
        return doc_set(call->request, "host", steal(facts)) ?: r;
    r = r ?: profile_complete(facts, &call->error, &profile);
    return r ?: doc_set(call->reply, "profile", profile);
}

static int handle_sensors(struct handlers *handlers, struct worker_call *call)
{
    cleanup(strv_clear) struct strv ignored = { 0 }, bus_ids = { 0 };
    struct sensor_reader reader = { call->root, &ignored, &call->steps };
    struct cpuset online = doc_cpuset(call->request, "cpus");

    int r = doc_strings(doc_get(call->request, "ignore_sensors"), &ignored)
                ?: doc_strings(doc_get(call->request, "bus_ids"), &bus_ids);
    if (r == 0)
        host_sensors_read(&reader, &bus_ids, &online);
    r = r ?: doc_set(call->reply, "sensors", sensors_write(&reader.list, THERMAL_UNKNOWN));
    sensors_clear(&reader.list);
    return r;
}

json_object *handlers_answer(struct handlers *handlers, struct worker_call *call, handler *vendor)
{
    const char *type = doc_string(call->request, "type");
    cleanup(doc_freep) json_object *reply = call->reply = json_object_new_object();
    handler *handle = streq(type, "scan")      ? handle_scan
                      : streq(type, "sensors") ? handle_sensors
                      : streq(type, "kernel")  ? handle_kernel_sample
                                               : vendor;

    call->steps.begin = begin_step;

    int r = doc_set_int(reply, "seq", doc_int(call->request, "seq"))
                ?: handle ? handle(handlers, call)
                          : -EOPNOTSUPP;
    r = root_take_refusal(call->root, &call->error) ?: r;
    if (r < 0 && (doc_set_int(reply, "error", r) < 0 ||
                  doc_set_string(reply, "message", error_text(&call->error, r)) < 0))
        return NULL;
    return steal(reply);
}
