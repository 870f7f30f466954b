#include "client/advice/process_limits.h"

#include <sched.h>

#include "util/number.h"

/* A busy container host has tens of thousands of mounts. */
enum { LIMIT_MOUNTINFO = 64 * MIB };

/* Where a cgroup is. Going up ends at `top`, the length of the mount point. */
struct cgroup_place {
    char folder[TEXT_SIZE];
    size_t top;
};

static void keep_cpus(struct process_limits *limits, const struct cpuset *cpus)
{
    struct cpuset both = limits->cpus;

    cpuset_intersect(&both, cpus);
    if (cpuset_count(&both))
        limits->cpus = both;
    else if (!cpuset_count(&limits->cpus))
        limits->cpus = *cpus;
}

/* Adds a thread's CPUs and nodes. Returns how many threads its process has; 0 if unknown. */
static int64_t read_status(struct root *root, const char *path, struct process_limits *limits)
{
    cleanup(freep) char *status = NULL;
    struct cpuset set;
    int64_t threads = 0;
    char *cursor, *key, *value;

    root_read_text(root, path, &status);
    cursor = status;
    for (char *line; status && (line = text_next_line(&cursor));) {
        if (!text_split(line, ':', &key, &value))
            continue;
        if (streq(key, "Threads"))
            parse_int(value, &threads);
        else if (streq(key, "Cpus_allowed_list") && cpuset_parse_list(value, &set) == 0)
            cpuset_unite(&limits->cpus, &set);
        else if (streq(key, "Mems_allowed_list") && cpuset_parse_list(value, &set) == 0)
            cpuset_unite(&limits->memory_nodes, &set);
    }
    return threads;
}

static void ask_affinity(pid_t thread, struct process_limits *limits)
{
    cpu_set_t masks[LIMIT_CPUS / CPU_SETSIZE];

    if (sched_getaffinity(thread, sizeof masks, masks) == 0)
        for (size_t cpu = 0; cpu < LIMIT_CPUS; cpu++)
            if (CPU_ISSET_S(cpu, sizeof masks, masks))
                cpuset_add(&limits->cpus, (int64_t)cpu);
}

/* Affinity is a thread's, and OpenMP pins even the first. The process has what any thread has. */
static void read_affinity(struct root *root, struct process_limits *limits)
{
    cleanup(strv_clear) struct strv threads = { 0 };
    int64_t id;

    if (root && read_status(root, "/proc/self/status", limits) > 1)
        threads = root_list_numbered(root, "/proc/self/task", "");
    STRV_FOREACH (thread, &threads)
        read_status(root, TEXT("/proc/self/task/%s/status", thread), limits);

    /* gVisor's status file has no such line. */
    if (cpuset_count(&limits->cpus) || (root && !root_is_live(root)))
        return;
    ask_affinity(getpid(), limits);
    STRV_FOREACH (thread, &threads)
        if (parse_int(thread, &id) == 0)
            ask_affinity((pid_t)id, limits);
}

/* 0 if the file is missing or says "max". */
static int64_t read_number(struct root *root, const char *folder, const char *name)
{
    int64_t number = 0;

    root_read_int(root, TEXT("%s/%s", folder, name), &number);
    return MAX(number, 0);
}

static void read_quota(struct root *root, const char *folder, struct process_limits *limits)
{
    int64_t quota = read_number(root, folder, "cpu.cfs_quota_us");
    int64_t period = read_number(root, folder, "cpu.cfs_period_us");
    char line[64], *first, *second;

    if (ROOT_READ_LINE(root, TEXT("%s/cpu.max", folder), line) == 0 &&
        text_split(line, ' ', &first, &second) && parse_int(first, &quota) == 0)
        parse_int(second, &period);
    if (quota <= 0 || period <= 0 || quota > INT64_MAX / 1000)
        return;

    int64_t mcpus = MAX(quota * 1000 / period, 1);
    limits->quota_mcpus = MIN(limits->quota_mcpus ?: mcpus, mcpus);
}

static int64_t statistic(const char *text, const char *key)
{
    int64_t number = text_field_int(text, key, ' ');

    return MAX(number, 0);
}

static int64_t less(int64_t amount, int64_t part)
{
    return MAX(amount - part, 0);
}

/* v1 has the sum over the cgroups below under another name. */
static int64_t total(const char *text, const char *key)
{
    return MIN(statistic(text, TEXT("total_%s", key)) ?: statistic(text, key), INT64_MAX / 4);
}

/* Only the page cache that is not locked, and the kernel's own caches, give way. */
static int64_t find_taken(struct root *root, const char *folder, const char *text)
{
    int64_t usage = read_number(root, folder, "memory.current")
                        ?: read_number(root, folder, "memory.usage_in_bytes");
    int64_t slab = total(text, "slab_reclaimable");

    if (usage)
        return less(usage, total(text, "active_file") + total(text, "inactive_file") + slab);
    /* Locked pages may be among the anonymous ones too, so this errs on the safe side. */
    return (total(text, "anon") ?: total(text, "rss")) + less(total(text, "kernel"), slab) +
           MAX(total(text, "shmem"), total(text, "unevictable"));
}

static void read_memory(struct root *root, const char *folder, struct process_limits *limits)
{
    cleanup(freep) char *text = NULL;

    root_read_text(root, TEXT("%s/memory.stat", folder), &text);

    int64_t taken = find_taken(root, folder, text);
    /* Past memory.high a process crawls. The last one covers parents that a container hides. */
    const int64_t caps[] = {
        read_number(root, folder, "memory.max"),
        read_number(root, folder, "memory.high"),
        read_number(root, folder, "memory.limit_in_bytes"),
        statistic(text, "hierarchical_memory_limit"),
    };

    FOREACH (limit, caps) {
        int64_t room = less(*limit, taken);

        if (*limit)
            limits->least_memory_limit = MIN(*limit, limits->least_memory_limit ?: *limit);
        if (*limit && (!limits->memory_limit || room < limits->memory_room)) {
            limits->memory_limit = *limit;
            limits->memory_room = room;
        }
    }
}

/* `kind` is "cpus" or "mems". False if the cgroup names none. */
static bool read_cpuset(struct root *root, const char *folder, const char *kind, struct cpuset *set)
{
    const char *const names[] = { TEXT("%s.effective", kind), TEXT("effective_%s", kind), kind };

    FOREACH (name, names)
        if (root_read_cpu_list(root, TEXT("%s/cpuset.%s", folder, *name), set) == 0 &&
            cpuset_count(set))
            return true;
    return false;
}

static void read_upwards(struct root *root, struct cgroup_place *place,
                         struct process_limits *limits)
{
    /* Only the nearest cpuset counts: a parent's leaves out the CPUs of a partition below it. */
    bool has_cpuset = false;
    struct cpuset cpus;

    for (;;) {
        read_quota(root, place->folder, limits);
        read_memory(root, place->folder, limits);
        /* The status file has the same where there is one, so the first that is found stays. */
        if (!cpuset_count(&limits->memory_nodes))
            read_cpuset(root, place->folder, "mems", &limits->memory_nodes);
        if (!has_cpuset && (has_cpuset = read_cpuset(root, place->folder, "cpus", &cpus)))
            keep_cpus(limits, &cpus);

        char *slash = strrchr(place->folder + place->top, '/');
        if (!slash)
            return;
        *slash = '\0';
    }
}

static bool has_item(const char *commas, const char *item)
{
    return strstr(TEXT(",%s,", commas), TEXT(",%s,", item));
}

/* mountinfo writes a space as \040, and the backslash in systemd's \x2d as \134. */
static char *unescape(char *text)
{
    char *out = text;

    for (const char *in = text; *in; in++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 3;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return text;
}

/* Takes the mount in this line if it shows the cgroup, and more parents than `place` does. */
static void try_mount(char *line, const char *controller, const char *path,
                      struct cgroup_place *place)
{
    char *tail = strstr(line, " - cgroup"), *words[5];

    if (!tail)
        return;
    tail += strlen(" - ");

    const char *type = text_next_word(&tail), *source = text_next_word(&tail);
    const char *options = source ? text_next_word(&tail) : NULL;
    if (*controller ? !options || !has_item(options, controller) : !streq(type, "cgroup2"))
        return;
    FOREACH (word, words)
        if (!(*word = text_next_word(&line)))
            return;

    const char *shown = unescape(words[3]), *mount_point = unescape(words[4]);
    const char *below = streq(shown, "/") ? path : startswith(path, shown);
    if (!below || (*below && *below != '/') || strlen(below) < strlen(place->folder + place->top))
        return;
    TEXT_FORMAT(place->folder, "%s%s", mount_point, below);
    place->top = MIN(strlen(mount_point), strlen(place->folder));
}

/* `controller` is "" for cgroup v2. */
static void read_hierarchy(struct root *root, const char *controller, const char *path,
                           struct process_limits *limits)
{
    cleanup(freep) char *mounts = NULL;
    struct cgroup_place place = { 0 };

    /* A process that has left its cgroup namespace cannot see its cgroup. */
    if (startswith(TEXT("%s/", path), "/../"))
        return;
    root_read(root, "/proc/self/mountinfo", LIMIT_MOUNTINFO, &mounts, NULL);

    char *cursor = mounts;
    for (char *line; mounts && (line = text_next_line(&cursor));)
        try_mount(line, controller, path, &place);
    if (!mounts) {
        place.top = strlen(TEXT("/sys/fs/cgroup/%s", controller)) - !*controller;
        TEXT_FORMAT(place.folder, "/sys/fs/cgroup%s%s%s", *controller ? "/" : "", controller, path);
    }
    if (place.folder[0])
        read_upwards(root, &place, limits);
}

void process_limits_read_cgroups(struct root *root, struct process_limits *limits)
{
    static const char *const wanted[] = { "", "cpu", "cpuset", "memory" };
    cleanup(freep) char *text = NULL;
    char at_the_top[] = "0::/", *id, *rest, *controllers, *path;

    root_read_text(root, "/proc/self/cgroup", &text);

    char *cursor = text ?: at_the_top;
    for (char *line; (line = text_next_line(&cursor));)
        if (text_split(line, ':', &id, &rest) && text_split(rest, ':', &controllers, &path))
            FOREACH (controller, wanted)
                if (has_item(controllers, *controller))
                    read_hierarchy(root, *controller, path, limits);
}

void process_limits_read(struct root *root, struct process_limits *limits)
{
    read_affinity(root, limits);
    if (root)
        process_limits_read_cgroups(root, limits);
}
