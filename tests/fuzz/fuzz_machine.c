/* Whole trees: sysfs, KFD, the tools' cached answers, cgroups, and the lists of visible devices. */
#include "client/advice/process_limits.h"
#include "health/history.h"
#include "health/store.h"
#include "model/profile.h"
#include "monitor/device_list.h"
#include "monitor/monitor.h"
#include "monitor/replies.h"
#include "monitor/views.h"
#include "runtimes/oneapi.h"
#include "runtimes/visible_names.h"
#include "tests/fuzz/fuzz.h"

static void check_devices(json_object *profile)
{
    json_object *devices = doc_get(profile, "accelerators");

    DOC_FOREACH (device, devices) {
        require(doc_find(devices, "id", doc_string(device, "id")) == device);
        require(text_has_word("gpu_discrete gpu_integrated gpu_virtual npu ai_card",
                              doc_string(device, "kind")));
        require(*doc_string(device, "name") && *doc_string(device, "vendor"));
        if (doc_bool(device, "usable"))
            require(doc_length(doc_get(device, "apis")));
        else
            require(*doc_string(device, "reason_code") && *doc_string(device, "reason"));
    }
}

static void check_cpus(json_object *profile)
{
    struct cpuset all = { 0 };
    int members = 0;

    DOC_FOREACH (cluster, doc_get(profile, "clusters")) {
        struct cpuset cpus = doc_cpuset(cluster, "cpus");

        require(cpuset_count(&cpus) > 0);
        members += cpuset_count(&cpus);
        cpuset_unite(&all, &cpus);
    }
    require(members == cpuset_count(&all) && members == doc_int(profile, "n_logical"));
    require(doc_int(profile, "n_physical") <= members);
    DOC_FOREACH (flag, doc_get(profile, "cpu_flags_common"))
        require(doc_lists(profile, "cpu_flags", json_object_get_string(flag)));
}

static void check_sensors(const struct monitor *monitor)
{
    cleanup(doc_freep) json_object *list = view_sensor_records(monitor);

    require(list && is_all_harmless(list));
    DOC_FOREACH (sensor, list) {
        require(doc_find(list, "id", doc_string(sensor, "id")) == sensor);
        require(thermal_state_parse(doc_string(sensor, "state")) <=
                (int)view_worst_sensor(monitor)->state);
    }
}

static void ignore_warning(void *userdata, const char *message)
{
}

static int scan(struct monitor *monitor, unsigned needs, struct error *error)
{
    monitor_request(monitor, needs);
    return monitor_wait(monitor, UINT64_MAX, error);
}

static struct monitor *new_monitor(const struct tree *tree, const struct config *config)
{
    struct monitor *monitor = NULL;
    struct error error;

    require(monitor_new(tree->folder, config, ignore_warning, NULL, &error, &monitor) == 0);
    monitor->workers.isolation = ISOLATE_NOTHING;
    return monitor;
}

FUZZ(machine)
{
    cleanup(tree_remove) struct tree tree = { 0 };
    cleanup(doc_freep) json_object *profile = NULL, *again = NULL;
    struct config config = config_defaults();
    struct error error = { "" };

    tree_make(text, &tree);
    if (!tree.root)
        return;

    cleanup(monitor_freep) struct monitor *monitor = new_monitor(&tree, &config);
    int r = scan(monitor, NEED_HOST | NEED_SAMPLE, &error) ?: view_profile_alone(monitor, &profile);
    /* One odd file costs the fact that it held, and never the whole profile. */
    if (r < 0) {
        require((r == -E2BIG || r == -EAGAIN) && is_worded(&error));
        return;
    }
    check_cpus(profile);
    check_devices(profile);

    /* If nothing has changed, the daemon's next scan finds no change to signal. */
    again = json_object_get(monitor->profile);
    require(scan(monitor, NEED_DEVICES, &error) == 0 && json_object_equal(monitor->profile, again));

    check_sensors(monitor);
    require_sound_profile(profile);
}

/* The reply's "seq" chooses the device and its source, which is asked about every group. */
static void take_reply(struct monitor *monitor, json_object *reply)
{
    size_t seq = (size_t)doc_int(reply, "seq");
    struct request request = { .device = monitor->devices.items[seq / 2 % monitor->devices.count],
                               .groups = GROUP_ALL,
                               .userdata = monitor,
                               .began = clock_moment(&monitor->clock) };

    request.for_vendor = seq % 2 && request.device->backend;
    if (doc_get(reply, "devices"))
        require(device_list_update(monitor, monitor->profile, doc_get(reply, "devices")) >= 0);
    else
        replies_take(&request, STATUS_OK, reply);
}

static void check_views(struct monitor *monitor)
{
    cleanup(doc_freep) json_object *profile = NULL, *readings = NULL;

    require(view_profile(monitor, &profile) == 0);
    require_sound_profile(profile);
    require((readings = view_readings(monitor, profile)) && is_all_harmless(readings));
    DOC_FOREACH (reading, readings)
        READING_METRIC_FOREACH (row)
            require(row->form >= FORM_CAUSES || !doc_get(reading, row->key) ||
                    (doc_int(reading, row->key) >= row->least &&
                     doc_int(reading, row->key) <= row->most));
}

/*
 * Before the tree, each line is a worker's reply, half a minute after the last. The worker repairs
 * its strings. The tree's health.json is what the daemon remembers.
 */
FUZZ(reply)
{
    cleanup(tree_remove) struct tree tree = { 0 };
    cleanup(history_clear) struct history history = { 0 };
    cleanup(freep) char *state = NULL;
    struct config config = config_defaults();
    struct error error;

    tree_make(text, &tree);
    if (!tree.root)
        return;

    cleanup(monitor_freep) struct monitor *monitor = new_monitor(&tree, &config);
    monitor->polls = monitor->health.remembers = true;
    if (root_read_text(tree.root, "/health.json", &state) == 0)
        store_parse(state, &error, &monitor->health);
    if (scan(monitor, NEED_HOST, &error) < 0)
        return;
    for (char *line; monitor->devices.count && (line = text_next_line(&text));) {
        cleanup(doc_freep) json_object *reply = json_tokener_parse(line), *ended = NULL;

        if (!reply || !is_all_harmless(reply))
            continue;
        monitor->clock.skipped_usec += 30 * USEC_PER_SEC;
        clock_tick(&monitor->clock);
        take_reply(monitor, reply);
        require(view_update_health(monitor) == 0);
        require(history_update(&history, &monitor->health, NULL, &ended) == 0 &&
                is_all_harmless(ended));
    }
    check_views(monitor);
}

FUZZ(cgroup)
{
    cleanup(tree_remove) struct tree tree = { 0 };
    struct process_limits process_limits = { 0 };

    tree_make(text, &tree);
    if (!tree.root)
        return;
    process_limits_read(tree.root, &process_limits);
    require(process_limits.quota_mcpus >= 0);
    require(process_limits.memory_room >= 0 &&
            process_limits.memory_room <= process_limits.memory_limit);
}

static json_object *new_gpu_server(void)
{
    json_object *profile = NULL;
    struct error error;

    require(profile_parse(
                "{'accelerators': ["
                "{'usable': true, 'apis': ['cuda'], 'bus_id': '0000:01:00.0', 'name': 'a'},"
                "{'usable': true, 'apis': ['cuda'], 'bus_id': '0000:02:00.0', 'compute_units': 9},"
                "{'usable': true, 'apis': ['cuda'], 'mig_enabled': true, 'uuid': 'GPU-c',"
                " 'instances': [{'uuid': 'MIG-a', 'gpu_instance': 1}, {'uuid': 'MIG-b'}]},"
                "{'usable': false, 'apis': ['cuda', 'rocm']},"
                "{'usable': true, 'apis': ['rocm'], 'bus_id': '0000:03:00.0'},"
                "{'usable': true, 'apis': ['rocm'], 'nodes': ['/dev/dri/renderD129']}]}",
                &error, &profile) == 0);
    return profile;
}

static void check_visible(struct root *root, json_object *profile, const char *api,
                          const char *list)
{
    cleanup(visible_clear) struct visible visible = { 0 };
    size_t entries = 0;

    for (const char *c = list; *c; c++)
        entries += c == list || *c == ',';
    require(visible_list(root, profile, api, true, &visible) == 0);
    require(visible.count <= entries);
    for (size_t i = 0; i < visible.count; i++)
        require(doc_bool(visible.items[i].device, "usable") &&
                doc_lists(visible.items[i].device, "apis", api));
}

/* Before the tree come CUDA_VISIBLE_DEVICES and, unless they are empty, ROCR's and HIP's. */
FUZZ(visible)
{
    static json_object *profile;
    cleanup(tree_remove) struct tree tree = { 0 };

    profile = profile ?: new_gpu_server();
    tree_make(text, &tree);

    const char *cuda = text_next_line(&text) ?: "", *rocr = text_next_line(&text) ?: "",
               *hip = text_next_line(&text) ?: "";
    setenv("CUDA_VISIBLE_DEVICES", cuda, true);
    unsetenv("HIP_VISIBLE_DEVICES");
    unsetenv("ROCR_VISIBLE_DEVICES");
    if (*rocr)
        setenv("ROCR_VISIBLE_DEVICES", rocr, true);
    if (*hip)
        setenv("HIP_VISIBLE_DEVICES", hip, true);
    check_visible(tree.root, profile, "cuda", cuda);
    check_visible(tree.root, profile, "rocm", *hip ? hip : cuda);
}

/* Each line is one of these variables. A device is then either hidden, or has a name and number. */
FUZZ(masks)
{
    static const char *const names[] = { "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                         "ZE_AFFINITY_MASK", ONEAPI_VARIABLE };
    cleanup(visibles_clear) struct visibles lists = { 0 };
    cleanup(doc_freep) json_object *profile = json_tokener_parse(
        "{'accelerators': ["
        "{'usable': true, 'vendor': 'nvidia', 'apis': ['cuda'], 'uuid': 'GPU-ab'},"
        "{'usable': true, 'vendor': 'amd', 'apis': ['rocm']},"
        "{'usable': true, 'vendor': 'intel', 'apis': ['drm'], 'kind': 'gpu_integrated'},"
        "{'usable': true, 'vendor': 'intel', 'apis': ['drm'], 'index': 1}]}");

    FOREACH (name, names)
        setenv(*name, text_next_line(&text) ?: "", true);
    require(visible_names_add(NULL, profile, true, &lists) == 0 && is_all_harmless(profile));
    DOC_FOREACH (device, profile_devices(profile)) {
        require(!doc_get(device, "hidden_by") != !doc_get(device, "runtime_index"));
        require(doc_get(device, "hidden_by") || doc_length(doc_get(device, "runtime_names")));
    }
}

/* A bit for each of the first GPUs that it selects. */
static unsigned selected_by(const char *selector)
{
    unsigned gpus = 0;

    setenv(ONEAPI_VARIABLE, selector, true);
    for (int index = 0; index < 8; index++)
        gpus |= (unsigned)oneapi_selects(index) << index;
    return gpus;
}

FUZZ(oneapi)
{
    if (size > TEXT_SIZE / 2)
        return;

    unsigned gpus = selected_by(text);
    require(oneapi_has_numbers() || gpus == 0 || gpus == 0xff);
    require(selected_by(TEXT("%s;!level_zero:3", text)) == (gpus & ~(1U << 3)));
    require(selected_by(TEXT("%s;%s", text_lower(text), text)) == gpus);
}
