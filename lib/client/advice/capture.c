#include "client/advice/capture.h"

#include <inttypes.h>

#include "client/advice/ram.h"
#include "runtimes/installed.h"

/* A first reading, through a root that nobody else observes. */
struct trial {
    struct strv read, looked_at;
    int failure;
};

static bool names_a_home(const char *text)
{
    return strstr(text, "/home/") || strstr(text, "/root/") || strstr(text, "/run/user/") ||
           strstr(text, "/media/") || strstr(text, "/Users/");
}

static void note(void *userdata, const char *path, const char *data, size_t size)
{
    struct trial *trial = userdata;
    cleanup(freep) char *text = data ? strndup(data, size) : NULL;

    if (data && !text)
        keep_error(&trial->failure, -ENOMEM);
    else if (!data || !names_a_home(text))
        keep_error(&trial->failure, strv_add(data ? &trial->read : &trial->looked_at, path));
}

static bool may_keep(struct root *root, const char *path)
{
    char real[TEXT_SIZE];

    return !names_a_home(path) && root_resolve(root, path, real) == 0 && !names_a_home(real);
}

int advice_read_machine(struct root *root, const char *folder, json_object *profile)
{
    cleanup(installed_clear) struct installed installed = { 0 };
    cleanup(root_freep) struct root *own = NULL;
    struct process_limits confined = { 0 };
    struct trial trial = { 0 };

    int r = root_open(folder, NULL, &own);
    if (r < 0)
        return r;

    /* A process that is confined to one node has them all read. */
    cpuset_add(&confined.memory_nodes, 0);
    root_observe(own, note, &trial);
    ram_find(own, profile, &confined);
    if (doc_length(profile_devices(profile)))
        r = installed_find(own, false, &installed);
    root_observe(own, NULL, NULL);

    STRV_FOREACH (path, &trial.looked_at)
        if (may_keep(own, path))
            root_exists(root, path);
    STRV_FOREACH (path, &trial.read) {
        cleanup(freep) char *text = NULL;

        if (may_keep(own, path))
            root_read_text(root, path, &text);
    }
    strv_clear(&trial.read);
    strv_clear(&trial.looked_at);
    return r ?: trial.failure;
}

/* Not doc_set_string, which makes one line of it. */
static int add_file(json_object *files, const char *path, const char *text)
{
    return text ? doc_set(files, path, json_object_new_string(text)) : -ENOMEM;
}

static int add_set(json_object *files, const char *path, const struct cpuset *set)
{
    cleanup(freep) char *list = cpuset_format(set);

    return cpuset_count(set) ? add_file(files, path, list) : 0;
}

json_object *advice_limit_files(struct root *root)
{
    cleanup(doc_freep) json_object *files = json_object_new_object();
    struct process_limits limits = { 0 };
    int r = 0;

    process_limits_read(root, &limits);
    keep_error(&r, add_set(files, "/sys/fs/cgroup/cpuset.cpus.effective", &limits.cpus));
    keep_error(&r, add_set(files, "/sys/fs/cgroup/cpuset.mems.effective", &limits.memory_nodes));
    if (limits.quota_mcpus)
        keep_error(&r, add_file(files, "/sys/fs/cgroup/cpu.max",
                                TEXT("%" PRId64 " 1000\n", limits.quota_mcpus)));
    if (limits.memory_limit) {
        keep_error(&r, add_file(files, "/sys/fs/cgroup/memory.max",
                                TEXT("%" PRId64 "\n", limits.memory_limit)));
        keep_error(&r, add_file(files, "/sys/fs/cgroup/memory.current",
                                TEXT("%" PRId64 "\n", limits.memory_limit - limits.memory_room)));
    }
    return r < 0 ? NULL : steal(files);
}
