#include "device/drm_usage.h"

#include <inttypes.h>

#include "device/fdinfo.h"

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

static int by_client(const void *first, const void *second)
{
    const struct drm_user *a = first, *b = second;

    return COMPARE(a->client.id, b->client.id);
}

static int by_pid(const void *first, const void *second)
{
    const struct drm_user *a = first, *b = second;

    return a->pid - b->pid;
}

static int by_client_and_pid(const void *first, const void *second)
{
    return by_client(first, second) ?: by_pid(first, second);
}

static void sort_users(struct drm_usage *usage, int (*compare)(const void *, const void *))
{
    if (usage->items)
        qsort(usage->items, usage->count, sizeof *usage->items, compare);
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

    int r = array_grow(&usage->items, usage->count, sizeof user);
    if (r == 0)
        usage->items[usage->count++] = user;
    return r;
}

/* A client that several descriptors share counts once. They end up in the order of their ids. */
static void drop_repeats(struct drm_usage *usage, struct root *root)
{
    size_t kept = 0;

    sort_users(usage, by_client_and_pid);
    for (size_t i = 0; i < usage->count; i++) {
        struct drm_user *user = &usage->items[i];

        if (!kept || by_client(user, &usage->items[kept - 1]))
            usage->items[kept++] = *user;
        else if (only_keeps_descriptors(root, usage->items[kept - 1].pid))
            usage->items[kept - 1].pid = user->pid;
    }
    usage->count = kept;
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

/* Of the engines of this name, over the clients of one process from `first` on; or -1. */
static double engine_share(const struct drm_usage *usage, const struct drm_user *first,
                           const char *name)
{
    double sum = -1;

    for (const struct drm_user *user = first;
         user < usage->items + usage->count && user->pid == first->pid; user++)
        for (size_t i = 0; i < user->client.n_engines; i++)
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
        double own = engine_share(usage, user, user->client.engines[i].name);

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
    drop_repeats(usage, sampler->root);
    sort_users(&before, by_client);
    for (struct drm_user *user = usage->items; user && user < usage->items + usage->count; user++)
        take_shares(user,
                    before.count
                        ? bsearch(user, before.items, before.count, sizeof *user, by_client)
                        : NULL,
                    usage->usec - before.usec, root_is_live(sampler->root));
    sort_users(usage, by_pid);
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
