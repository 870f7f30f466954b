#pragma once

#include "model/doc.h"
#include "util/root.h"

/* Sets ram_total_bytes and ram_available_bytes. Cheap, and never waits for hardware. */
int probe_memory(struct root *root, json_object *facts);

/* Sets numa, numa_nodes and numa_cpu_nodes. It comes after probe_memory(). */
int probe_numa(struct root *root, const struct cpuset *online_cpus, json_object *facts);

/* A line of /proc/meminfo in bytes, or -1. */
int64_t memory_read_meminfo(struct root *root, const char *key);

/* The uncorrected errors that EDAC has counted, or -1; and in `where`, by which controllers. */
int64_t memory_count_errors(struct root *root, char where[64]);

/* Sets `n_dimms`, where EDAC knows them. */
int probe_dimms(struct root *root, json_object *facts);
