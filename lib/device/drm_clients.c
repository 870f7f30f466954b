#include "device/drm_clients.h"

#include "util/number.h"

/* A program opens its GPU soon after it starts, if at all: it is looked into at ages 1, 2, 4, 8. */
enum { LAST_YOUNG_LOOK = 8, READS_PER_TURN = 160, READS_PER_FOLDER = 4 };
enum { FEW_PROCESSES = 200, MOST_NEW_PIDS = 400 };

struct known_process {
    int pid;
    int age; /* in samples, while it is young */
};

void drm_clients_clear(struct drm_clients *clients)
{
    free(clients->holders);
    free(clients->known);
    *clients = (struct drm_clients){ 0 };
}

static int add_holder(struct drm_clients *clients, struct holder holder)
{
    int r = array_grow(&clients->holders, clients->n_holders, sizeof holder);

    if (r == 0)
        clients->holders[clients->n_holders++] = holder;
    return r;
}

/* Returns what it cost, in reads. */
static int look_into(struct drm_clients *clients, struct root *root, int pid)
{
    cleanup(strv_clear) struct strv names = root_list(root, TEXT("/proc/%d/fd", pid), "");
    char path[64], target[TEXT_SIZE];

    if (!names.count && !clients->hidden)
        clients->hidden =
            root_read_link(root, TEXT_FORMAT(path, "/proc/%d/fd/0", pid), target) == -EACCES;
    STRV_FOREACH (name, &names) {
        int r = root_read_link(root, TEXT_FORMAT(path, "/proc/%d/fd/%s", pid, name), target);
        struct holder holder = { pid };
        int64_t fd;

        if (r == -EACCES) {
            clients->hidden = true;
            return READS_PER_FOLDER;
        }
        if (r < 0 || !(startswith(target, "/dev/dri/") || startswith(target, "/dev/accel/")) ||
            parse_int(name, &fd) < 0)
            continue;
        holder.fd = (int)fd;
        TEXT_COPY(holder.node, basename(target));
        if (add_holder(clients, holder) < 0)
            return -ENOMEM;
    }
    return READS_PER_FOLDER + (int)names.count;
}

/* Both lists are in the order of pids, and *at moves along the old one. */
static int keep_holders(struct drm_clients *clients, const struct drm_clients *old, size_t *at,
                        int pid)
{
    int r = 0;

    for (; *at < old->n_holders && old->holders[*at].pid <= pid; ++*at)
        if (old->holders[*at].pid == pid)
            keep_error(&r, add_holder(clients, old->holders[*at]));
    return r;
}

static int recognise_all(struct drm_clients *clients, const struct drm_clients *old,
                         struct root *root)
{
    cleanup(strv_clear) struct strv names = root_list(root, "/proc", "");
    size_t at = 0;
    int64_t pid;

    clients->known = calloc(names.count + 1, sizeof *clients->known);
    if (!clients->known)
        return -ENOMEM;
    STRV_FOREACH (name, &names) {
        if (parse_int(name, &pid) < 0 || pid <= 0 || pid > INT32_MAX)
            continue;
        while (at < old->n_known && old->known[at].pid < pid)
            at++;
        clients->known[clients->n_known++] =
            at < old->n_known && old->known[at].pid == pid
                ? old->known[at]
                : (struct known_process){ (int)pid, old->known ? 0 : LAST_YOUNG_LOOK - 1 };
    }
    return 0;
}

/* A thread has a folder too, which a listing leaves out. */
static bool is_process(struct root *root, int pid)
{
    char status[TEXT_SIZE] = "", leader[16];

    return root_read_start(root, TEXT("/proc/%d/status", pid), status, sizeof status - 1) > 0 &&
           text_field(status, "Tgid", ':', leader, sizeof leader) && streq(leader, TEXT("%d", pid));
}

/* Those that have ended stay until the next listing, and have no descriptors. */
static int recognise_new(struct drm_clients *clients, const struct drm_clients *old,
                         struct root *root)
{
    struct known_process *end = calloc(old->n_known + MOST_NEW_PIDS, sizeof *end);
    size_t at = 0;

    if (!(clients->known = end))
        return -ENOMEM;
    while (at < old->n_known && old->known[at].pid <= old->newest_pid)
        *end++ = old->known[at++];
    for (int pid = (int)old->newest_pid + 1; pid <= clients->newest_pid; pid++) {
        if (at < old->n_known && old->known[at].pid == pid)
            at++;
        if (is_process(root, pid))
            *end++ = (struct known_process){ pid };
    }
    while (at < old->n_known)
        *end++ = old->known[at++];
    clients->n_known = (size_t)(end - clients->known);
    return 0;
}

/* Listing a thousand processes costs more than all else, so in the middle of a turn it is spared.
 */
static int recognise(struct drm_clients *clients, const struct drm_clients *old, struct root *root)
{
    char line[128];

    if (ROOT_READ_LINE(root, "/proc/loadavg", line) < 0 || !strrchr(line, ' ') ||
        parse_int(strrchr(line, ' ') + 1, &clients->newest_pid) < 0 || clients->newest_pid < 0 ||
        clients->newest_pid >= INT32_MAX)
        clients->newest_pid = 0;
    if (old->last_in_turn && old->n_known > FEW_PROCESSES && old->newest_pid &&
        clients->newest_pid >= old->newest_pid &&
        clients->newest_pid - old->newest_pid <= MOST_NEW_PIDS)
        return recognise_new(clients, old, root);
    return recognise_all(clients, old, root);
}

static bool is_power_of_two(int number)
{
    return !(number & (number - 1));
}

int drm_clients_take(struct drm_clients *clients, struct root *root)
{
    cleanup(drm_clients_clear) struct drm_clients old = *clients;
    int budget = READS_PER_TURN;
    size_t kept = 0;

    *clients = (struct drm_clients){ .hidden = old.hidden };

    int r = recognise(clients, &old, root);
    for (size_t i = 0; r >= 0 && i < clients->n_known; i++) {
        struct known_process *process = &clients->known[i];

        if (process->age < LAST_YOUNG_LOOK && is_power_of_two(++process->age)) {
            r = look_into(clients, root, process->pid);
        } else if (budget > 0 && process->pid > old.last_in_turn) {
            budget -= r = look_into(clients, root, process->pid);
            clients->last_in_turn = budget > 0 ? 0 : process->pid;
        } else {
            r = keep_holders(clients, &old, &kept, process->pid);
        }
    }
    /* With hidepid, other users' processes are not even listed. */
    clients->hidden |= root_is_live(root) && clients->n_known && clients->known[0].pid != 1;
    return MIN(r, 0);
}
