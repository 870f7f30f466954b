/* Whole trees: sysfs, KFD, the tools' cached answers, cgroups, and the lists of visible devices. */
#include "client/advice/process_limits.h"
#include "model/profile.h"
#include "monitor/monitor.h"
#include "monitor/views.h"
#include "runtimes/visible.h"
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

FUZZ(machine)
{
    cleanup(tree_remove) struct tree tree = { 0 };
    cleanup(doc_freep) json_object *profile = NULL, *again = NULL;
    struct config config = config_defaults();
    struct error error = { "" };

    tree_make(text, &tree);
    if (!tree.root)
        return;

    cleanup(monitor_freep) struct monitor *monitor = NULL;
    require(monitor_new(tree.folder, &config, ignore_warning, NULL, &error, &monitor) == 0);
    monitor->workers.isolation = ISOLATE_NOTHING;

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
                "{'usable': true, 'apis': ['cuda'], 'mig_enabled': true},"
                "{'usable': false, 'apis': ['cuda', 'rocm']},"
                "{'usable': true, 'apis': ['rocm'], 'bus_id': '0000:03:00.0'},"
                "{'usable': true, 'apis': ['rocm'], 'nodes': ['/dev/dri/renderD129']}]}",
                &error, &profile) == 0);
    return profile;
}

static void check_visible(struct root *root, json_object *profile, const char *api, size_t entries)
{
    cleanup(visible_clear) struct visible visible = { 0 };

    require(visible_list(root, profile, api, true, &visible) == 0);
    require(visible.count <= entries);
    for (size_t i = 0; i < visible.count; i++)
        require(doc_bool(visible.items[i].device, "usable") &&
                doc_lists(visible.items[i].device, "apis", api));
}

/* Before the tree come CUDA_VISIBLE_DEVICES and, unless it is empty, ROCR_VISIBLE_DEVICES. */
FUZZ(visible)
{
    static json_object *profile;
    cleanup(tree_remove) struct tree tree = { 0 };
    size_t entries = 0;

    profile = profile ?: new_gpu_server();
    tree_make(text, &tree);

    const char *cuda = text_next_line(&text) ?: "", *rocr = text_next_line(&text) ?: "";
    setenv("CUDA_VISIBLE_DEVICES", cuda, true);
    unsetenv("HIP_VISIBLE_DEVICES");
    unsetenv("ROCR_VISIBLE_DEVICES");
    if (*rocr)
        setenv("ROCR_VISIBLE_DEVICES", rocr, true);
    for (const char *c = cuda; *c; c++)
        entries += c == cuda || *c == ',';
    check_visible(tree.root, profile, "cuda", entries);
    check_visible(tree.root, profile, "rocm", entries);
}
