#pragma once

#include "model/doc.h"
#include "util/root.h"

/* Sets ram_total_bytes and ram_available_bytes. Cheap, and never waits for hardware. */
int probe_memory(struct root *root, json_object *facts);

/* Sets numa, numa_nodes and numa_cpu_nodes. It comes after probe_memory(). */
int probe_numa(struct root *root, const struct cpuset *online_cpus, json_object *facts);
