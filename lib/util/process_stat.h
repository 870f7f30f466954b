/* /proc/PID/stat. */
#pragma once

#include "util/root.h"

struct process_stat {
    char state; /* as ps(1) has it */
    int64_t parent, session, ram_bytes, cpu_usec;
    int64_t start_usec; /* on CLOCK_BOOTTIME */
    bool has_ended;     /* with its last thread, and waits to be reaped */
    char name[64];
};

/* False if it has gone or is hidden, or if `root` is NULL. */
bool process_read_stat(struct root *root, int64_t pid, struct process_stat *ret_stat);
