/* NUMA nodes that are a GPU's memory. /proc/meminfo counts them as RAM. */
#pragma once

#include "util/root.h"

/* Which of the nodes that have no CPUs belong to a GPU. Wakes nothing. */
struct cpuset gpu_nodes_among(struct root *root, const struct cpuset *without_cpus);
