#include "client/advice/ram.h"

#include "runtimes/gpu_nodes.h"
#include "util/number.h"

#define NODE_FOLDER "/sys/devices/system/node"

/* More than any machine has, and little enough to add up over every node. */
#define MOST_BYTES (256 * KIB * GIB)

struct amount {
    int64_t total, available;
};

/* The last number in the first line that starts with the words `key`; 0 if there is none. */
static int64_t find_number(const char *text, const char *key, char separator, int64_t unit)
{
    char value[64], *cursor = value;
    int64_t number = 0;

    if (text && text_field(text, key, separator, value, sizeof value))
        for (const char *word; (word = text_next_word(&cursor));)
            parse_int(word, &number);
    return number > 0 && number < MOST_BYTES / unit ? number * unit : 0;
}

/* ZFS gives its cache back down to c_min, but the kernel does not count it as available. */
static int64_t read_zfs_cache(struct root *root)
{
    cleanup(freep) char *text = NULL;

    root_read_text(root, "/proc/spl/kstat/zfs/arcstats", &text);
    return MAX(find_number(text, "size", ' ', 1) - find_number(text, "c_min", ' ', 1), 0);
}

/* A node has no MemAvailable, so it is added up much as the kernel does for the machine. */
static struct amount read_nodes(struct root *root, const struct cpuset *nodes)
{
    static const char *const available[] = { "MemFree", "Active(file)", "Inactive(file)",
                                             "SReclaimable" };
    struct amount sum = { 0 };

    CPUSET_FOREACH (node, nodes) {
        cleanup(freep) char *text = NULL;
        int64_t bytes = 0;

        root_read_text(root, TEXT(NODE_FOLDER "/node%d/meminfo", node), &text);
        FOREACH (key, available)
            bytes += find_number(text, TEXT("Node %d %s", node, *key), ':', KIB);

        int64_t total = find_number(text, TEXT("Node %d MemTotal", node), ':', KIB);
        sum.total += total;
        sum.available += MIN(bytes, total);
    }
    return sum;
}

struct nodes {
    struct cpuset of_gpus, allowed, forbidden;
};

static void sort_nodes(struct root *root, json_object *profile, const struct cpuset *mems,
                       struct nodes *nodes)
{
    cleanup(strv_clear) struct strv names = root_list_numbered(root, NODE_FOLDER, "node");
    struct cpuset with_cpus = doc_cpuset(profile, "numa_cpu_nodes"), all = { 0 }, bare = { 0 };
    int64_t id;

    STRV_FOREACH (name, &names)
        if (parse_int(name + strlen("node"), &id) == 0 && cpuset_add(&all, id) == 0 &&
            !cpuset_has(&with_cpus, id))
            cpuset_add(&bare, id);
    nodes->of_gpus = gpu_nodes_among(root, &bare);
    CPUSET_FOREACH (node, &all)
        if (!cpuset_has(&nodes->of_gpus, node))
            cpuset_add(!cpuset_count(mems) || cpuset_has(mems, node) ? &nodes->allowed
                                                                     : &nodes->forbidden,
                       node);
}

static void correct(struct root *root, json_object *profile, const struct cpuset *mems,
                    struct budget *budget)
{
    int64_t total = doc_int(profile, "ram_total_bytes"), cache = read_zfs_cache(root);
    struct nodes nodes = { 0 };

    sort_nodes(root, profile, mems, &nodes);

    struct amount gpus = read_nodes(root, &nodes.of_gpus);
    struct amount forbidden = read_nodes(root, &nodes.forbidden), allowed = { 0 };
    if (gpus.total || forbidden.total)
        allowed = read_nodes(root, &nodes.allowed);

    /* lxcfs shows a container its own totals, in which there is neither a GPU nor the cache. */
    if (gpus.total && total > allowed.total + forbidden.total) {
        budget->bytes = MAX(budget->bytes - gpus.available, 0);
        text_append(budget->why, sizeof budget->why, ", ",
                    TEXT("without the %s that belong to GPUs", FORMAT_SIZE(gpus.total)));
    }
    if (cache && cache <= total - budget->bytes) {
        budget->bytes += cache;
        text_append(budget->why, sizeof budget->why, ", ",
                    TEXT("with %s of ZFS's cache", FORMAT_SIZE(cache)));
    }
    if (!forbidden.total || !allowed.total)
        return;

    /* Where the cache lies is not told. It is taken to be spread evenly. */
    double share = (double)allowed.total / (double)(allowed.total + forbidden.total);
    int64_t confined = MIN(allowed.available + (int64_t)((double)cache * share), allowed.total);
    if (confined < budget->bytes) {
        budget->bytes = confined;
        TEXT_FORMAT(budget->why, "what is available of the %s in the NUMA nodes of cpuset.mems",
                    FORMAT_SIZE(allowed.total));
    }
}

struct budget ram_find(struct root *root, json_object *profile, const struct process_limits *limits)
{
    int64_t total = doc_int(profile, "ram_total_bytes");
    int64_t available = doc_int(profile, "ram_available_bytes");
    struct budget budget = { available ?: total ?: -1, "the size of RAM is unknown" };

    if (budget.bytes > 0)
        TEXT_FORMAT(budget.why, "%s the %s of RAM", available ? "what is available of" : "all of",
                    FORMAT_SIZE(total));
    if (budget.bytes > 0 && root)
        correct(root, profile, &limits->memory_nodes, &budget);
    /* cgroup v1 writes "no limit" as a number near 2^63. */
    if (limits->memory_limit &&
        limits->memory_room < (budget.bytes < 0 ? INT64_MAX / 2 : budget.bytes)) {
        budget.bytes = limits->memory_room;
        TEXT_FORMAT(budget.why, "what is left of the cgroup's limit of %s",
                    FORMAT_SIZE(limits->memory_limit));
    }
    return budget;
}
