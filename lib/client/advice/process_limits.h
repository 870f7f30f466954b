/* The share of the machine that a process is allowed: its affinity and its cgroups' limits. */
#pragma once

#include "util/root.h"

/* A zeroed one limits nothing. */
struct process_limits {
    struct cpuset cpus;         /* empty: any */
    struct cpuset memory_nodes; /* empty: any */
    int64_t quota_mcpus;        /* thousandths of a CPU; 0: none */
    int64_t memory_limit;       /* of the cgroup that has least room left; 0: none */
    int64_t memory_room;        /* what is left of that limit */
    int64_t least_memory_limit; /* of all its cgroups; 0: none */
};

/*
 * Of this process, or of the one that a snapshot has in /proc/self. `root` is NULL on a live
 * machine whose /proc and /sys are hidden. What cannot be read limits nothing.
 */
void process_limits_read(struct root *root, struct process_limits *limits);

/* The same without the affinity, which a process may widen by itself. It needs a root. */
void process_limits_read_cgroups(struct root *root, struct process_limits *limits);
