/* The RAM that a process could take, which is often not what /proc/meminfo calls available. */
#pragma once

#include "client/advice/process_limits.h"
#include "model/doc.h"

/* A negative `bytes` is unknown. */
struct budget {
    int64_t bytes;
    char why[256];
};

/* `root` may be NULL. */
struct budget ram_find(struct root *root, json_object *profile,
                       const struct process_limits *limits);
