#pragma once

#include "host/cpuinfo.h"
#include "model/doc.h"
#include "util/root.h"

/* Sets arch, board, cpu_model, the flags, the counts and the clusters. */
int probe_cpu(struct root *root, json_object *facts, struct cpuset *ret_online);

/* Adds the first of `cpus` on each core. False if sysfs does not say of some where it is. */
bool cpu_one_a_core(struct root *root, const struct cpuset *cpus, struct cpuset *firsts);
