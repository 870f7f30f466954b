/* Keeps a command near its devices. Later threads and first-touched pages follow. */
#include <sched.h>
#include <sys/syscall.h>

#include "cli/run/job.h"

/* From linux/mempolicy.h. The second came with Linux 5.15. */
enum { POLICY_PREFERRED = 1, POLICY_PREFERRED_MANY = 5 };

/* Preferred and not bound, since a bound job is killed when its node is full. Docker refuses
 * either. */
static void prefer_memory(const struct cpuset *nodes)
{
    enum { MOST_NODES = 1024 };

    syscall(SYS_set_mempolicy, cpuset_count(nodes) > 1 ? POLICY_PREFERRED_MANY : POLICY_PREFERRED,
            nodes->words, MOST_NODES + 1);
}

void job_bind(const struct job *job)
{
    struct cpuset cpus = { 0 }, nodes = { 0 }, allowed = { 0 };

    for (size_t i = 0; i < job->count; i++) {
        json_object *device = job->chosen[i]->device;
        struct cpuset near = doc_cpuset(device, "local_cpus");

        /* The firmware has not said where it is. */
        if (!doc_get(device, "numa_node") || !cpuset_count(&near))
            return;
        cpuset_unite(&cpus, &near);
        cpuset_add(&nodes, doc_int(device, "numa_node"));
    }

    sched_getaffinity(0, sizeof allowed.words, (cpu_set_t *)allowed.words);
    cpuset_intersect(&cpus, &allowed);
    if (cpuset_count(&cpus) &&
        sched_setaffinity(0, sizeof cpus.words, (cpu_set_t *)cpus.words) == 0)
        prefer_memory(&nodes);
}
