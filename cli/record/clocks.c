#include "cli/record/clocks.h"

#include "host/cpu.h"
#include "util/number.h"

#define MOST_KHZ 100000000

struct tally {
    int64_t count, sum, top;
};

static void count_clock(struct tally *tally, int64_t khz)
{
    if (khz <= 0 || khz > MOST_KHZ)
        return;
    tally->count++;
    tally->sum += khz;
    tally->top = MAX(tally->top, khz);
}

/* Virtual machines have no cpufreq. */
static void count_cpuinfo(struct root *root, const struct cpuset *cpus, struct tally *tally)
{
    cleanup(freep) char *cpuinfo = NULL;
    char *key, *value;
    int64_t cpu = -1;

    if (root_read(root, "/proc/cpuinfo", LIMIT_CPUINFO, &cpuinfo, NULL) < 0)
        return;
    for (char *cursor = cpuinfo, *line; (line = text_next_line(&cursor));) {
        if (!text_split(line, ':', &key, &value))
            continue;
        if (streq(key, "processor"))
            parse_int(value, &cpu);

        double khz = streq(key, "cpu MHz") ? strtod(value, NULL) * 1000 : 0;
        if (khz > 0 && khz <= MOST_KHZ && cpuset_has(cpus, cpu))
            count_clock(tally, (int64_t)khz);
    }
}

static int add_cluster(struct root *root, const struct cpuset *cpus, json_object *list)
{
    cleanup(freep) char *name = cpuset_format(cpus);
    struct tally tally = { 0 };
    int64_t khz;

    CPUSET_FOREACH (cpu, cpus)
        if (root_read_int(root, TEXT(CPU_FOLDER "/cpu%d/cpufreq/scaling_cur_freq", cpu), &khz) == 0)
            count_clock(&tally, khz);
    if (!tally.count)
        count_cpuinfo(root, cpus, &tally);
    if (!tally.count || !name)
        return 0;

    json_object *record = json_object_new_object();
    int r = doc_set_string(record, "cpus", name) ?: doc_set_int(record, "top_khz", tally.top) ?:
            doc_set_int(record, "mean_khz", tally.sum / tally.count);
    return keep_error(&r, doc_append(list, record));
}

json_object *clocks_read(struct root *root, json_object *profile)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();

    DOC_FOREACH (cluster, doc_get(profile, "clusters")) {
        struct cpuset cpus = doc_cpuset(cluster, "cpus");

        if (add_cluster(root, &cpus, list) < 0)
            return NULL;
    }
    return steal(list);
}
