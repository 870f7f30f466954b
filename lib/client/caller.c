#include "client/caller.h"

#include <grp.h>
#include <sys/stat.h>

#include "client/advice/process_limits.h"
#include "host/cpu.h"
#include "model/classify.h"
#include "model/instances.h"
#include "model/profile.h"
#include "model/reasons.h"
#include "runtimes/visible.h"
#include "util/text.h"

/* CUDA needs no render node, and the render node needs nothing else. */
static bool needs(const char *api, const char *node)
{
    bool render = startswith(node, "/dev/dri/");

    return streq(api, "drm") ? render : !(render && streq(api, "cuda"));
}

static int explain_denial(json_object *device, const char *node)
{
    struct group group, *found = NULL;
    struct stat status;
    char buffer[16384];

    if (stat(node, &status) < 0 || (status.st_mode & 060) != 060 || status.st_gid == 0)
        return reason_set(
            device, REASON_PERMISSION_DENIED,
            TEXT("This process may not open %s, and no group gives access to it. Give "
                 "it one with a udev rule, or for now run: sudo setfacl -m u:%u:rw %s",
                 node, (unsigned)getuid(), node));

    const char *number = TEXT("%u", (unsigned)status.st_gid);
    getgrgid_r(status.st_gid, &group, buffer, sizeof buffer, &found);
    const char *name = found ? found->gr_name : number;
    return reason_set(
        device, REASON_PERMISSION_DENIED,
        TEXT("This process may not open %s, which is for group %s (gid %s). Run: sudo "
             "usermod -aG %s $USER, and log in again. A service needs "
             "SupplementaryGroups=%s; a container, --group-add %s.",
             node, name, number, name, name, number));
}

static int explain(json_object *device, const char *node, int problem)
{
    if (problem == EACCES)
        return explain_denial(device, node);
    if (problem == EPERM)
        return reason_set(device, REASON_BLOCKED_BY_CGROUP,
                          TEXT("This process's device cgroup blocks %s, whatever its permissions "
                               "say. Recreate the container (docker restart NAME, or run it again "
                               "with --device %s); a service needs DeviceAllow=%s rw.",
                               node, node, node));
    return reason_set(
        device, REASON_NODE_MISSING,
        TEXT("The machine has %s, but it was not passed into this container or "
             "sandbox. Start it with --device %s (NVIDIA: --gpus all); a service needs "
             "PrivateDevices=no.",
             node, node));
}

/* Returns 1 if the API is lost. The kernel's access check covers ACLs and the device cgroup. */
static int check_api(json_object *device, const char *api, bool explained)
{
    if (streq(api, "cuda") && doc_is(device, "reason_code", "version_mismatch"))
        return 1;
    DOC_FOREACH (item, doc_get(device, "nodes")) {
        const char *node = json_object_get_string(item);

        if (needs(api, node) && access(node, R_OK | W_OK) < 0)
            return (explained ? 0 : explain(device, node, errno)) ?: 1;
    }
    return 0;
}

/* The driver makes a MIG capability's node on demand, and it is only ever read. */
static bool can_open_instance(json_object *instance)
{
    DOC_FOREACH (item, doc_get(instance, "nodes")) {
        const char *node = json_object_get_string(item);

        if (startswith(node, "/dev/nvidia-caps/") ? access(node, R_OK) < 0 && errno != ENOENT
                                                  : access(node, R_OK | W_OK) < 0)
            return false;
    }
    return true;
}

/* A scheduler may have left only some. If none is left, the card's own nodes tell why. */
static int check_instances(json_object *device)
{
    cleanup(doc_freep) json_object *kept = json_object_new_array();
    int r = 0;

    DOC_FOREACH (instance, accelerator_instances(device))
        if (can_open_instance(instance))
            keep_error(&r, doc_append(kept, json_object_get(instance)));
    if (r < 0 || !doc_length(kept) || doc_length(kept) == doc_length(accelerator_instances(device)))
        return r;

    json_object *nodes = doc_bool(device, "mig_enabled") ? NULL : doc_get(doc_at(kept, 0), "nodes");
    return (nodes ? doc_set(device, "nodes", doc_copy(nodes)) : 0)
               ?: doc_set(device, "instances", steal(kept));
}

/* What one process can have is the largest instance that is left to it. */
static int size_instances(json_object *device)
{
    int64_t largest = 0;

    DOC_FOREACH (instance, accelerator_instances(device))
        if (!doc_get(instance, "hidden_by"))
            largest = MAX(largest, doc_int(instance, "mem_bytes"));
    return doc_set_known_int(device, "partition_mem_bytes", largest);
}

/* It takes `kept` over. With no API left the device is unusable. */
static int keep_apis(json_object *device, json_object *kept)
{
    if (doc_length(kept))
        return doc_set(device, "apis", kept);
    json_object_put(kept);
    json_object_object_del(device, "apis");
    return doc_set_bool(device, "usable", false);
}

static int check_device(json_object *device)
{
    cleanup(doc_freep) json_object *kept = json_object_new_array();
    bool lost_one = false;

    /* The main API comes first, so the reason is about that. */
    DOC_FOREACH (api, doc_get(device, "apis")) {
        int r = check_api(device, json_object_get_string(api), lost_one);

        lost_one |= r > 0;
        if (r < 0 || (r == 0 && doc_append(kept, json_object_get(api)) < 0))
            return -ENOMEM;
    }
    if (!lost_one)
        return 0;

    /* With mismatched libraries the render node is of no use either. */
    return keep_apis(device, reason_is(device, REASON_VERSION_MISMATCH) ? NULL : steal(kept));
}

/* As with a node that is closed, the device keeps the APIs that the variable does not reach. */
static int hide(json_object *device, const char *setting)
{
    cleanup(doc_freep) json_object *kept = json_object_new_array();

    int r = reason_set(device, REASON_HIDDEN_BY_VARIABLE,
                       TEXT("%s hides the device from this process. Unset it, or add the device "
                            "to it, unless a scheduler has set it.",
                            setting));
    DOC_FOREACH (api, doc_get(device, "apis"))
        if (!text_has_word("cuda rocm", json_object_get_string(api)))
            keep_error(&r, doc_append(kept, json_object_get(api)));
    return r ?: keep_apis(device, steal(kept));
}

/* After the nodes' check, since the variables' indexes count only what can be opened. */
static int apply_variables(struct root *root, json_object *view)
{
    cleanup(visibles_clear) struct visibles all = { 0 };

    int r = visibles_list(root, view, true, &all);
    DOC_FOREACH (device, profile_devices(view)) {
        const struct visible *list = visibles_for(&all, device);

        DOC_FOREACH (instance, list ? accelerator_instances(device) : NULL)
            if (r == 0 && !visible_find(list, device, instance))
                r = doc_set_known_string(instance, "hidden_by", list->setting);
        if (r == 0 && visibles_hiding(&all, device))
            r = hide(device, visibles_hiding(&all, device));
    }
    return r;
}

/* A daemon may replay a snapshot, and our limits are no share of that machine. */
static bool is_our_machine(struct root *root, json_object *profile)
{
    cleanup(freep) char *text = NULL;
    char total[32];

    return root_read_text(root, "/proc/meminfo", &text) == 0 &&
           text_field(text, "MemTotal", ':', total, sizeof total) &&
           strtoll(total, NULL, 10) == doc_int(profile, "ram_total_bytes") / KIB;
}

/* Keys of their own: n_physical and ram_total_bytes are the machine's, whoever asks. */
static int apply_limits(struct root *root, json_object *view)
{
    struct process_limits limits = { 0 };
    struct cpuset firsts = { 0 };
    int64_t cores = doc_int(view, "n_physical");

    process_limits_read_cgroups(root, &limits);

    int cpus = cpuset_count(&limits.cpus);
    if (cpus && cpus < doc_int(view, "n_logical")) {
        cpu_one_a_core(root, &limits.cpus, &firsts);
        cores = cpuset_count(&firsts);
    }
    if (limits.quota_mcpus)
        cores = MIN(cores, MAX(limits.quota_mcpus / 1000, 1));

    int r = cores < doc_int(view, "n_physical") ? doc_set_int(view, "allowed_cores", cores) : 0;
    if (limits.least_memory_limit < doc_int(view, "ram_total_bytes"))
        keep_error(&r, doc_set_known_int(view, "allowed_ram_bytes", limits.least_memory_limit));
    return r;
}

int caller_view(json_object *profile, json_object **ret_profile)
{
    cleanup(doc_freep) json_object *view = doc_copy(profile);
    cleanup(root_freep) struct root *root = NULL;
    int r = view ? 0 : -ENOMEM;

    /* In a sandbox that hides /proc and /sys there is none, and the rest still holds. */
    root_open(NULL, NULL, &root);
    DOC_FOREACH (device, profile_devices(view))
        keep_error(&r, check_instances(device) ?: check_device(device));
    if (r == 0 && visibles_are_narrowed())
        r = apply_variables(root, view);
    DOC_FOREACH (device, profile_devices(view))
        keep_error(&r, size_instances(device));
    if (r == 0 && !json_object_equal(view, profile))
        r = classify_accelerators(view);
    if (r == 0 && root && is_our_machine(root, view))
        r = apply_limits(root, view);
    if (r == 0 && !json_object_equal(view, profile))
        r = profile_derive_changed(view, profile);
    if (r < 0)
        return r;
    *ret_profile = steal(view);
    return 0;
}
