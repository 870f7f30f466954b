#include "device/drm_usage.h"

#include <inttypes.h>

#include "device/fdinfo.h"

enum { CONTAINER_ID_LENGTH = 64, SHORT_ID_LENGTH = 12 };

struct drm_user {
    int pid;
    struct client client;
    double shares[MOST_ENGINES]; /* of each of the client's engines, or -1 */
};

void drm_usage_clear(struct drm_usage *usage)
{
    free(usage->items);
    *usage = (struct drm_usage){ 0 };
}

static struct drm_user *find_client(const struct drm_usage *usage, int64_t id)
{
    for (size_t i = 0; i < usage->count; i++)
        if (usage->items[i].client.id == id)
            return &usage->items[i];
    return NULL;
}

/* These open a display for a session, and keep a copy of the descriptor that they hand over. */
static bool only_keeps_descriptors(struct root *root, int pid)
{
    char command[32] = "";

    ROOT_READ_LINE(root, TEXT("/proc/%d/comm", pid), command);
    return text_has_word("systemd systemd-logind seatd", command);
}

static int read_client(struct drm_usage *usage, const struct sampler *sampler,
                       const struct holder *holder)
{
    const char *bus_id = sampler->device->bus_id;
    struct drm_user user = { holder->pid };
    cleanup(freep) char *text = NULL;

    if (root_read_text(sampler->root, TEXT("/proc/%d/fdinfo/%d", holder->pid, holder->fd), &text) <
            0 ||
        !fdinfo_parse(text, &user.client) ||
        (*bus_id && user.client.bus_id[0] && !streq(bus_id, user.client.bus_id)))
        return 0;

    struct drm_user *same = find_client(usage, user.client.id);
    if (same && same->pid != user.pid && only_keeps_descriptors(sampler->root, same->pid))
        same->pid = user.pid;
    if (same)
        return 0;

    int r = array_grow(&usage->items, usage->count, sizeof user);
    if (r == 0)
        usage->items[usage->count++] = user;
    return r;
}

static void take_shares(struct drm_user *user, const struct drm_user *before, uint64_t usec,
                        bool is_live)
{
    for (size_t i = 0; i < user->client.n_engines; i++) {
        double share =
            before ? fdinfo_engine_share(&user->client.engines[i], &before->client, usec) : -1;

        /* A snapshot's counters stand still, however busy the machine was. */
        user->shares[i] = share == 0 && !is_live ? -1 : share;
    }
}

/* Of the engines of this name, over all the clients of the process; or -1. */
static double engine_share(const struct drm_usage *usage, int pid, const char *name)
{
    double sum = -1;

    for (const struct drm_user *user = usage->items; user < usage->items + usage->count; user++)
        for (size_t i = 0; user->pid == pid && i < user->client.n_engines; i++)
            if (user->shares[i] >= 0 && streq(user->client.engines[i].name, name))
                sum = MAX(sum, 0) + user->shares[i];
    return sum;
}

/* A process is as busy as its busiest engine. */
static int list_user(const struct drm_usage *usage, const struct drm_user *user, bool is_card,
                     json_object *processes)
{
    int64_t bytes = is_card ? user->client.card_bytes : user->client.total_bytes;
    json_object *entry = processes_entry(processes, user->pid);
    double share = -1;
    int r = entry ? 0 : -ENOMEM;

    for (size_t i = 0; i < user->client.n_engines; i++) {
        double own = engine_share(usage, user->pid, user->client.engines[i].name);

        share = MAX(share, own);
    }
    if (r == 0 && bytes >= 0)
        r = doc_set_int(entry, "mem_bytes", doc_int(entry, "mem_bytes") + bytes);
    if (r == 0 && share >= 0)
        r = doc_set_int(entry, "busy_percent",
                        MAX(doc_int(entry, "busy_percent"), (int64_t)(100 * MIN(share, 1) + 0.5)));
    return r;
}

int drm_usage_read(struct drm_usage *usage, const struct sampler *sampler,
                   const struct holder *holders, size_t n_holders, json_object *processes)
{
    cleanup(drm_usage_clear) struct drm_usage before = *usage;
    int r = 0;

    *usage = (struct drm_usage){ .usec = now_usec(CLOCK_MONOTONIC) };
    for (size_t i = 0; i < n_holders; i++)
        keep_error(&r, read_client(usage, sampler, &holders[i]));
    for (size_t i = 0; i < usage->count; i++)
        take_shares(&usage->items[i], find_client(&before, usage->items[i].client.id),
                    usage->usec - before.usec, root_is_live(sampler->root));
    for (size_t i = 0; i < usage->count; i++)
        keep_error(&r, list_user(usage, &usage->items[i],
                                 streq(sampler->device->kind, "gpu_discrete"), processes));
    return r;
}

bool drm_usage_has_engines(const struct drm_usage *usage)
{
    for (size_t i = 0; i < usage->count; i++)
        if (usage->items[i].client.n_engines)
            return true;
    return false;
}

json_object *processes_entry(json_object *processes, int64_t pid)
{
    DOC_FOREACH (entry, processes)
        if (doc_int(entry, "pid") == pid)
            return entry;

    json_object *entry = json_object_new_object();
    return doc_append(processes, entry) < 0 || doc_set_int(entry, "pid", pid) < 0 ? NULL : entry;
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
    int64_t order =
        doc_int(b, "mem_bytes") - doc_int(a, "mem_bytes") ?: doc_int(a, "pid") - doc_int(b, "pid");

    return (order > 0) - (order < 0);
}

int processes_describe(struct root *root, json_object *processes)
{
    int r = 0;

    DOC_FOREACH (entry, processes)
        keep_error(&r, describe(root, entry));
    json_object_array_sort(processes, by_memory);
    return r;
}
