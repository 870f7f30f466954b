#include "host/clusters.h"

#include "host/arm_cores.h"

enum {
    /* Favoured cores climb in steps of about 3%, as far as 20% in all. Core types jump. */
    TYPE_GAP_PERCENT = 15,
    /* Arm clusters of one type are binned a little apart, and their types can be close. */
    ARM_TYPE_GAP_PERCENT = 5,
    BASE_GAP_PERCENT = 5,
};

struct cluster_cpu {
    int id;
    int arm_core;
    int64_t max_khz;
    int64_t value; /* of the evidence being tried */
};

struct members {
    struct root *root;
    struct cluster_cpu *items;
    size_t count;
};

static int64_t read_number(struct root *root, int cpu, const char *name)
{
    int64_t value = 0;

    root_read_int(root, TEXT(CPU_FOLDER "/cpu%d/%s", cpu, name), &value);
    return value > 0 && value < INT32_MAX ? value : 0;
}

/* Each of these gives every member a value, or is false: partial evidence is none. */

static bool by_file(struct members *members, const char *name)
{
    for (struct cluster_cpu *cpu = members->items; cpu < members->items + members->count; cpu++)
        if (!(cpu->value = read_number(members->root, cpu->id, name)))
            return false;
    return true;
}

static bool by_hybrid_pmu(struct members *members)
{
    static const char *const weakest_first[] = { "cpu_lowpower", "cpu_atom", "cpu_core" };
    size_t placed = 0;

    FOREACH (name, weakest_first) {
        struct cpuset cpus;

        if (root_read_cpu_list(members->root, TEXT("/sys/devices/%s/cpus", *name), &cpus) < 0)
            continue;
        for (struct cluster_cpu *cpu = members->items; cpu < members->items + members->count;
             cpu++) {
            if (cpuset_has(&cpus, cpu->id)) {
                placed += !cpu->value;
                cpu->value = name - weakest_first + 1;
            }
        }
    }
    return placed == members->count;
}

static bool by_arm_core(struct members *members, bool listed_in_cpuinfo)
{
    for (struct cluster_cpu *cpu = members->items; cpu < members->items + members->count; cpu++) {
        const char *path = TEXT(CPU_FOLDER "/cpu%d/regs/identification/midr_el1", cpu->id);
        uint64_t midr;

        if (!listed_in_cpuinfo || cpu->arm_core < 0) {
            if (root_read_hex(members->root, path, &midr) < 0)
                return false;
            cpu->arm_core = (int)((midr >> 24 & 0xff) << 12 | (midr >> 4 & 0xfff));
        }
        cpu->value = cpu->arm_core;
    }
    return true;
}

static bool by_top_frequency(struct members *members)
{
    for (struct cluster_cpu *cpu = members->items; cpu < members->items + members->count; cpu++)
        if (!(cpu->value = cpu->max_khz))
            return false;
    return true;
}

static int compare_members(const void *a, const void *b)
{
    const struct cluster_cpu *first = a, *second = b;

    return COMPARE(first->value, second->value);
}

static bool is_gap(const struct cluster_cpu *upper, int percent)
{
    return upper->value * 100 > upper[-1].value * (100 + percent);
}

/* Sorts the members by value, and says whether that parts them. */
static bool splits(struct members *members, int percent)
{
    qsort(members->items, members->count, sizeof *members->items, compare_members);
    for (size_t i = 1; i < members->count; i++)
        if (is_gap(&members->items[i], percent))
            return true;
    return false;
}

/* Leaves the members sorted by the best evidence, and returns the gap that parts two types. */
static int weigh_evidence(struct members *members, const char *arch, bool arm_cores_listed)
{
    bool arm = streq(arch, "aarch64") || streq(arch, "arm");
    int top_gap = arm ? ARM_TYPE_GAP_PERCENT : TYPE_GAP_PERCENT;

    /* These two name the type, so they also prove that there is only one. */
    if (by_hybrid_pmu(members) || by_arm_core(members, arm_cores_listed)) {
        splits(members, 0);
        return 0;
    }
    if (by_file(members, "cpu_capacity") && splits(members, TYPE_GAP_PERCENT))
        return TYPE_GAP_PERCENT;

    /* Intel Speed Select raises the base frequency of some cores of one type, never the top. */
    bool same_top = by_top_frequency(members) && !splits(members, 0);
    if (!same_top &&
        (by_file(members, "cpufreq/base_frequency") ||
         by_file(members, "acpi_cppc/nominal_freq")) &&
        splits(members, BASE_GAP_PERCENT))
        return BASE_GAP_PERCENT;
    if (by_top_frequency(members) && splits(members, top_gap))
        return top_gap;

    for (size_t i = 0; i < members->count; i++)
        members->items[i].value = 0;
    return 0;
}

static int compare_clusters(const void *a, const void *b)
{
    const struct cluster *first = a, *second = b;
    int by_strength = COMPARE(second->strength, first->strength);

    /* An Arm part number tells types apart but does not rank them. */
    if (first->arm_core == second->arm_core)
        return by_strength;

    enum arm_rank first_rank = arm_core_find(first->arm_core)->rank;
    enum arm_rank second_rank = arm_core_find(second->arm_core)->rank;
    return COMPARE(second->capacity, first->capacity)
               ?: (first_rank && second_rank ? COMPARE(second_rank, first_rank) : 0)
               ?: COMPARE(second->max_khz, first->max_khz) ?: by_strength;
}

static int group(const struct members *members, int gap, struct clusters *clusters)
{
    struct cluster *cluster = NULL;

    for (const struct cluster_cpu *cpu = members->items; cpu < members->items + members->count;
         cpu++) {
        if (!cluster || is_gap(cpu, gap)) {
            if (array_grow(&clusters->items, clusters->count, sizeof *cluster) < 0)
                return -ENOMEM;
            cluster = &clusters->items[clusters->count++];
            *cluster = (struct cluster){
                .strength = cpu->value,
                .arm_core = cpu->arm_core,
                .capacity = read_number(members->root, cpu->id, "cpu_capacity"),
            };
        }
        cpuset_add(&cluster->cpus, cpu->id);
        cluster->max_khz = MAX(cluster->max_khz, cpu->max_khz);
    }
    qsort(clusters->items, clusters->count, sizeof *clusters->items, compare_clusters);
    return 0;
}

int clusters_find(struct root *root, const struct cpuinfo_cpu *cpus, size_t count, const char *arch,
                  bool arm_cores_listed, struct clusters *clusters)
{
    if (!count)
        return 0;

    cleanup(freep) struct cluster_cpu *items = calloc(count, sizeof *items);
    if (!items)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        items[i] =
            (struct cluster_cpu){ cpus[i].id, cpus[i].arm_core,
                                  read_number(root, cpus[i].id, "cpufreq/cpuinfo_max_freq") };

    struct members members = { root, items, count };
    return group(&members, weigh_evidence(&members, arch, arm_cores_listed), clusters);
}

void clusters_clear(struct clusters *clusters)
{
    free(clusters->items);
    *clusters = (struct clusters){ 0 };
}

json_object *clusters_to_json(const struct clusters *clusters)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();
    int r = 0;

    for (size_t i = 0; i < clusters->count; i++) {
        json_object *cluster = json_object_new_object();

        keep_error(&r, doc_set_int(cluster, "max_khz", clusters->items[i].max_khz));
        keep_error(&r, doc_set(cluster, "cpus", doc_new_cpuset(&clusters->items[i].cpus)));
        keep_error(&r, doc_append(list, cluster));
    }
    return r < 0 ? NULL : steal(list);
}
