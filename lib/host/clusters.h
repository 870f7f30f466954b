/* Groups CPUs by core type. Cores that merely boost higher than their twins are no type. */
#pragma once

#include "host/cpuinfo.h"
#include "model/doc.h"
#include "util/root.h"

struct cluster {
    struct cpuset cpus;
    int64_t max_khz;
    int64_t capacity;
    int64_t strength; /* by the evidence that set it apart */
    int arm_core;
};

struct clusters {
    struct cluster *items; /* fastest first */
    size_t count;
};

/* `arm_cores_listed`: each CPU's arm_core is its own, not a copy of another's. */
int clusters_find(struct root *root, const struct cpuinfo_cpu *cpus, size_t count, const char *arch,
                  bool arm_cores_listed, struct clusters *clusters);
void clusters_clear(struct clusters *clusters);

/* NULL without memory. */
json_object *clusters_to_json(const struct clusters *clusters);
