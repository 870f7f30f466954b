#include "host/memory.h"

#include "util/number.h"

#define EDAC_FOLDER "/sys/devices/system/edac/mc"
#define NODE_FOLDER "/sys/devices/system/node"

static int64_t meminfo_bytes(const char *meminfo, const char *key)
{
    int64_t kib = text_field_int(meminfo, key, ':');

    return kib < 0 || kib > INT64_MAX / MIB ? 0 : kib * KIB;
}

int64_t memory_read_meminfo(struct root *root, const char *key)
{
    cleanup(freep) char *meminfo = NULL;

    root_read_text(root, "/proc/meminfo", &meminfo);
    return text_field_int(meminfo, key, ':') < 0 ? -1 : meminfo_bytes(meminfo, key);
}

int probe_memory(struct root *root, json_object *facts)
{
    cleanup(freep) char *meminfo = NULL;

    root_read_text(root, "/proc/meminfo", &meminfo);
    return doc_set_int(facts, "ram_total_bytes", meminfo_bytes(meminfo, "MemTotal"))
               ?: doc_set_int(facts, "ram_available_bytes", meminfo_bytes(meminfo, "MemAvailable"));
}

static struct cpuset online_nodes(struct root *root)
{
    struct cpuset nodes = { 0 };
    int64_t id;

    if (root_read_cpu_list(root, NODE_FOLDER "/online", &nodes) == 0)
        return nodes;

    cleanup(strv_clear) struct strv names = root_list_numbered(root, NODE_FOLDER, "node");
    STRV_FOREACH (name, &names)
        if (parse_int(name + strlen("node"), &id) == 0)
            cpuset_add(&nodes, id);
    return nodes;
}

/* False if the node does not say. */
static bool read_node_cpus(struct root *root, int node, struct cpuset *ret_cpus)
{
    return root_read_cpu_list(root, TEXT(NODE_FOLDER "/node%d/cpulist", node), ret_cpus) == 0 ||
           root_read_cpu_mask(root, TEXT(NODE_FOLDER "/node%d/cpumap", node), ret_cpus) == 0;
}

/* With no evidence either way, a node is taken to be an ordinary one. */
static bool is_listed_with_cpus(struct root *root, int node)
{
    struct cpuset nodes;

    return root_read_cpu_list(root, NODE_FOLDER "/has_cpu", &nodes) < 0 || cpuset_has(&nodes, node);
}

static int64_t read_node_memory(struct root *root, int node)
{
    cleanup(freep) char *meminfo = NULL;

    root_read_text(root, TEXT(NODE_FOLDER "/node%d/meminfo", node), &meminfo);
    return meminfo_bytes(meminfo, TEXT("Node %d MemTotal", node));
}

static int add_node(json_object *list, int node, const struct cpuset *cpus, int64_t bytes)
{
    json_object *record = json_object_new_object();

    int r = doc_set_int(record, "node", node);
    keep_error(&r, doc_set(record, "cpus", doc_new_cpuset(cpus)));
    keep_error(&r, doc_set_known_int(record, "mem_bytes", bytes));
    return keep_error(&r, doc_append(list, record));
}

int probe_numa(struct root *root, const struct cpuset *online_cpus, json_object *facts)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();
    struct cpuset nodes = online_nodes(root), with_cpus = { 0 };
    int r = 0;

    /* A kernel built without NUMA shows no nodes, and has one. */
    if (cpuset_count(&nodes) == 0)
        cpuset_add(&nodes, 0);

    bool is_alone = cpuset_count(&nodes) == 1;
    CPUSET_FOREACH (node, &nodes) {
        struct cpuset cpus = is_alone ? *online_cpus : (struct cpuset){ 0 };
        bool is_known = read_node_cpus(root, node, &cpus);

        cpuset_intersect(&cpus, online_cpus);
        if (is_known ? cpuset_count(&cpus) > 0 : is_listed_with_cpus(root, node))
            cpuset_add(&with_cpus, node);
        keep_error(&r, add_node(list, node, &cpus,
                                is_alone ? doc_int(facts, "ram_total_bytes")
                                         : read_node_memory(root, node)));
    }
    keep_error(&r, doc_set(facts, "numa", steal(list)));
    keep_error(&r, doc_set_int(facts, "numa_nodes", cpuset_count(&nodes)));
    return keep_error(&r, doc_set(facts, "numa_cpu_nodes", doc_new_cpuset(&with_cpus)));
}

int64_t memory_count_errors(struct root *root, char where[64])
{
    cleanup(strv_clear) struct strv names = root_list_numbered(root, EDAC_FOLDER, "mc");
    int64_t total = -1, count;

    STRV_FOREACH (name, &names) {
        if (root_read_int(root, TEXT(EDAC_FOLDER "/%s/ue_count", name), &count) < 0)
            continue;
        total = MAX(total, 0) + MIN(MAX(count, 0), UINT32_MAX);
        if (count > 0)
            text_append(where, 64, " and ", name);
    }
    return total;
}

int probe_dimms(struct root *root, json_object *facts)
{
    cleanup(strv_clear) struct strv controllers = root_list_numbered(root, EDAC_FOLDER, "mc");
    size_t count = 0;

    /* The kernel lists only those that are filled. Some controllers count by rank. */
    STRV_FOREACH (name, &controllers) {
        cleanup(strv_clear) struct strv dimms =
            root_list_numbered(root, TEXT(EDAC_FOLDER "/%s", name), "dimm");
        cleanup(strv_clear) struct strv ranks =
            root_list_numbered(root, TEXT(EDAC_FOLDER "/%s", name), "rank");

        count += dimms.count + ranks.count;
    }
    return doc_set_known_int(facts, "n_dimms", (int64_t)count);
}
