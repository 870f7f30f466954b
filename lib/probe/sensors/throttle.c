#include "probe/sensors/throttle.h"

#include "host/cpu.h"

#define SENSOR_ID "cpu-throttle"

static void add_count(struct root *root, int cpu, const char *name, struct sensor *sensor)
{
    int64_t count;

    if (root_read_int(root, TEXT(CPU_FOLDER "/cpu%d/thermal_throttle/%s", cpu, name), &count) ==
        0) {
        sensor->throttle_count += (uint64_t)count;
        sensor->throttle_files++;
    }
}

static struct cpuset online_cpus(json_object *profile)
{
    struct cpuset online = { 0 };

    DOC_FOREACH (cluster, doc_get(profile, "clusters")) {
        struct cpuset cpus = doc_cpuset(cluster, "cpus");

        cpuset_unite(&online, &cpus);
    }
    return online;
}

void sweep_cpu_throttling(struct sweep *sweep)
{
    const struct sampling *sampling = sweep->sampling;
    struct cpuset online = online_cpus(sampling->profile);

    if (!root_exists(sweep->root,
                     TEXT(CPU_FOLDER "/cpu%d/thermal_throttle", cpuset_next(&online, 0))) ||
        !sweep_begin(sweep, SENSOR_ID, false))
        return;

    struct sensor *sensor = sweep_add(sweep, SENSOR_ID, "CPU throttling", "");
    if (!sensor)
        return;
    /* A package's count repeats on each of its CPUs, so the sum means nothing, except by rising. */
    CPUSET_FOREACH (cpu, &online) {
        add_count(sweep->root, cpu, "core_throttle_count", sensor);
        add_count(sweep->root, cpu, "package_throttle_count", sensor);
    }

    const struct sensor *before = sensors_find(sampling->previous, SENSOR_ID);
    if (!before)
        return;
    bool rose = before->throttle_files == sensor->throttle_files &&
                sensor->throttle_count > before->throttle_count;
    sensor->throttle_usec = rose ? sweep->now_usec : before->throttle_usec;
    /* Throttling comes in bursts. Holding it for one slow poll keeps them from chattering. */
    sensor->throttling = sensor->throttle_usec && sweep->now_usec - sensor->throttle_usec <
                                                      sampling->probe->config->poll_usec;
}
