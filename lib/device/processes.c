#include "device/processes.h"
#include "util/text.h"

enum { CONTAINER_ID_LENGTH = 64, SHORT_ID_LENGTH = 12 };

json_object *processes_entry(json_object *processes, int64_t pid)
{
    json_object *entry = doc_at(processes, doc_length(processes) - 1);

    if (doc_int(entry, "pid") == pid)
        return entry;
    entry = json_object_new_object();
    return doc_append(processes, entry) < 0 || doc_set_int(entry, "pid", pid) < 0 ? NULL : entry;
}

json_object *processes_merge_entry(json_object *processes, size_t sorted, int64_t pid)
{
    for (size_t low = 0, high = sorted; low < high;) {
        size_t middle = (low + high) / 2;
        int64_t found = doc_int(doc_at(processes, middle), "pid");

        if (found == pid)
            return doc_at(processes, middle);
        if (found < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return processes_entry(processes, pid);
}

int process_add_instance(json_object *entry, int64_t index, int64_t bytes)
{
    json_object *share = doc_append_record(entry, "instances");

    return doc_set_int(share, "index", index)
               ?: bytes < 0 ? 0
                            : doc_set_int(share, "mem_bytes", bytes);
}

/* Docker, Podman, containerd and CRI-O each put the id somewhere in a group's name. */
static const char *container_id(const char *group)
{
    for (size_t length; *group; group += length ?: 1)
        if ((length = strspn(group, "0123456789abcdef")) == CONTAINER_ID_LENGTH)
            return group;
    return NULL;
}

/* The innermost unit, which under a user's own manager is the program and not user@.service. */
static int describe_groups(char *path, json_object *entry)
{
    int r = 0;

    for (const char *group; (group = strsep(&path, "/"));) {
        const char *id = container_id(group);

        if (endswith(group, ".service") || endswith(group, ".scope"))
            keep_error(&r, doc_set_string(entry, "unit", group));
        if (id)
            keep_error(&r, doc_set_string(entry, "container", TEXT("%.*s", SHORT_ID_LENGTH, id)));
    }
    return r;
}

/* From comm and not cmdline, which waits for a process that is stuck in its driver. */
static int describe(struct root *root, json_object *entry)
{
    const char *folder = TEXT("/proc/%" PRId64, doc_int(entry, "pid"));
    cleanup(freep) char *groups = NULL;
    char command[64] = "";

    ROOT_READ_LINE(root, TEXT("%s/comm", folder), command);
    root_read_text(root, TEXT("%s/cgroup", folder), &groups);

    int r = doc_set_known_string(entry, "command", command);
    for (char *cursor = groups, *line; groups && (line = text_next_line(&cursor));)
        if (startswith(line, "0::") || strstr(line, ":name=systemd:"))
            keep_error(&r, describe_groups(line, entry));
    return r;
}

static int by_memory(const void *first, const void *second)
{
    json_object *a = *(json_object *const *)first, *b = *(json_object *const *)second;

    return COMPARE(doc_int(b, "mem_bytes"), doc_int(a, "mem_bytes"))
               ?: COMPARE(doc_int(a, "pid"), doc_int(b, "pid"));
}

int processes_describe(struct root *root, json_object *processes)
{
    int r = 0;

    DOC_FOREACH (entry, processes)
        keep_error(&r, describe(root, entry));
    json_object_array_sort(processes, by_memory);
    return r;
}
