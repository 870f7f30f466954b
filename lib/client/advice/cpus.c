/* Which CPUs to run on, and with how many threads. */
#include <inttypes.h>

#include "client/advice/advising.h"
#include "host/cpu.h"
#include "host/cpuinfo.h"

#define CPU_FILE(cpu, name) TEXT("/sys/devices/system/cpu/cpu%d/" name, cpu)

struct selection {
    struct cpuset cpus;
    char why[TEXT_SIZE];
};

/* Keeps only the preferred CPUs, unless that would leave none. Returns whether it could. */
static bool prefer(struct selection *selection, const struct cpuset *preferred, const char *why)
{
    struct cpuset kept = selection->cpus;

    cpuset_intersect(&kept, preferred);
    if (!cpuset_count(&kept))
        return false;
    if (cpuset_count(&kept) < cpuset_count(&selection->cpus))
        text_append(selection->why, sizeof selection->why, ", ", why);
    selection->cpus = kept;
    return true;
}

/* The CPUs of the first `count` clusters. */
static struct cpuset join_clusters(json_object *profile, size_t count)
{
    struct cpuset all = doc_cpuset(profile, "big_cpus");

    for (size_t i = 0; i < count; i++) {
        struct cpuset cpus = doc_cpuset(doc_at(doc_get(profile, "clusters"), i), "cpus");

        cpuset_unite(&all, &cpus);
    }
    return all;
}

/*
 * On x86 every type after the first is an efficiency core. On Arm the first is often a single
 * prime core and the middle ones do the work, so only the last is. A caller that has none of the
 * fast ones gets the best type that it has.
 */
static void prefer_fast(json_object *profile, struct selection *selection)
{
    size_t types = doc_length(doc_get(profile, "clusters"));
    bool x86 = doc_is(profile, "arch", "x86_64") || doc_is(profile, "arch", "i686");

    for (size_t count = x86 || types < 2 ? 1 : types - 1; count < types; count++) {
        struct cpuset fast = join_clusters(profile, count);

        if (prefer(selection, &fast, "without efficiency cores"))
            return;
    }
}

/* False if sysfs does not say which CPUs share a core. */
static bool prefer_one_a_core(struct root *root, struct selection *selection)
{
    struct cpuset firsts = { 0 };

    return root && cpu_one_a_core(root, &selection->cpus, &firsts) &&
           prefer(selection, &firsts, "one a core");
}

static bool share_a_core(const struct cpuinfo_cpu *a, const struct cpuinfo_cpu *b)
{
    return a->package == b->package && a->core == b->core;
}

/* The same from cpuinfo. If that has a record for each of `online`, they go by their order. */
static bool prefer_one_a_listed_core(struct root *root, const struct cpuset *online,
                                     struct selection *selection)
{
    cleanup(cpuinfo_clear) struct cpuinfo info = { 0 };
    cleanup(freep) char *text = NULL;
    struct cpuset firsts = { 0 };
    size_t kept = 0;
    int found = 0, cpu = -1;

    if (!root || root_read(root, "/proc/cpuinfo", LIMIT_CPUINFO, &text, NULL) < 0 ||
        cpuinfo_parse(text, &info) < 0)
        return false;

    bool by_order = info.count == (size_t)cpuset_count(online);
    for (size_t i = 0; i < info.count; i++) {
        size_t other = 0;

        cpu = by_order ? cpuset_next(online, cpu + 1) : info.cpus[i].id;
        if (!cpuset_has(&selection->cpus, cpu) || info.cpus[i].core < 0)
            continue;
        found++;
        while (other < kept && !share_a_core(&info.cpus[other], &info.cpus[i]))
            other++;
        if (other == kept) {
            info.cpus[kept++] = info.cpus[i];
            cpuset_add(&firsts, cpu);
        }
    }
    return found == cpuset_count(&selection->cpus) && prefer(selection, &firsts, "one a core");
}

/*
 * lxcfs numbers a container's CPUs from 0, whichever they really are. An affinity may also hold
 * CPUs that are offline or absent, but those have no topology.
 */
static bool is_renumbered(struct root *root, const struct cpuset *listed,
                          const struct cpuset *allowed)
{
    struct cpuset both = *listed;

    cpuset_intersect(&both, allowed);
    if (cpuset_count(&both) == cpuset_count(allowed))
        return false;
    if (!cpuset_count(&both) || cpuset_count(listed) == cpuset_count(allowed))
        return true;
    CPUSET_FOREACH (cpu, allowed)
        if (root && !cpuset_has(listed, cpu) &&
            root_exists(root, CPU_FILE(cpu, "topology/thread_siblings_list")) &&
            !root_line_is(root, CPU_FILE(cpu, "online"), "0"))
            return true;
    return false;
}

/* From the counts alone. Where only some cores have two threads, those are the big ones. */
static int64_t estimate_cores(json_object *profile, const struct cpuset *cpus)
{
    struct cpuset big = doc_cpuset(profile, "big_cpus");
    int64_t logical = doc_int(profile, "n_logical"), physical = doc_int(profile, "n_physical");
    int64_t n_big = cpuset_count(&big), extra = logical - physical;

    if (!physical || extra <= 0)
        return cpuset_count(cpus);
    if (n_big < 2 * extra)
        return cpuset_count(cpus) * physical / logical;
    cpuset_intersect(&big, cpus);
    return cpuset_count(cpus) - cpuset_count(&big) * extra / n_big;
}

/* A quota shortens no list: all the containers on a host would crowd onto the first few cores. */
static int set_threads(struct advising *advising, int64_t cores)
{
    int64_t quota = advising->offers.limits.quota_mcpus, threads = MAX(cores, 1);
    char why[TEXT_SIZE];

    if (cores)
        TEXT_FORMAT(why, "one for each core, of %" PRId64 " on the machine",
                    doc_int(advising->offers.profile, "n_physical") ?: cores);
    else
        TEXT_COPY(why, "the number of cores is unknown");
    if (quota && quota / 1000 < cores) {
        threads = MAX(quota / 1000, 1);
        TEXT_FORMAT(why, "the cgroup's quota is %" PRId64 "%% of a CPU; more would be throttled",
                    quota / 10);
    }
    return doc_set_int(advising->advice, "threads", threads)
               ?: doc_set_string(advising->advice, "threads_why", why);
}

int advise_cpus(struct advising *advising)
{
    json_object *profile = advising->offers.profile;
    const struct cpuset *allowed = &advising->offers.limits.cpus;
    struct cpuset near = doc_cpuset(advising->device, "local_cpus");
    struct cpuset online = join_clusters(profile, doc_length(doc_get(profile, "clusters")));
    struct selection selection = { online };
    const char *confined = "within this process's affinity and cpuset";

    if (is_renumbered(advising->offers.root, &online, allowed)) {
        selection.cpus = online = *allowed;
        TEXT_COPY(selection.why, confined);
    } else {
        prefer(&selection, allowed, confined);
        prefer_fast(profile, &selection);
    }
    prefer(&selection, &near, "near the device");

    bool exact = prefer_one_a_core(advising->offers.root, &selection) ||
                 prefer_one_a_listed_core(advising->offers.root, &online, &selection);
    int64_t count = cpuset_count(&selection.cpus);
    int64_t cores = exact ? count : MAX(estimate_cores(profile, &selection.cpus), MIN(count, 1));
    if (cores < count)
        text_append(selection.why, sizeof selection.why, "; ",
                    "which CPUs share a core is unknown");

    int r = set_threads(advising, cores);
    keep_error(&r, doc_set(advising->advice, "cpus", doc_new_cpuset(&selection.cpus)));
    return keep_error(&r, doc_set_string(advising->advice, "cpus_why",
                                         selection.why[0] ? selection.why
                                         : count          ? "all that are online"
                                                          : "no CPUs are listed"));
}
