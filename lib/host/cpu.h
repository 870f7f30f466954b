#pragma once

#include "host/cpuinfo.h"
#include "model/doc.h"
#include "util/root.h"

/* Sets arch, board, cpu_model, the flags, the counts and the clusters. */
int probe_cpu(struct root *root, json_object *facts, struct cpuset *ret_online);
