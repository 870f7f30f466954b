/* /proc/cpuinfo, in the form of each architecture. */
#pragma once

#include "util/strv.h"

#define CPU_FOLDER "/sys/devices/system/cpu"

/* Numbers are -1 where the file has none. */
struct cpuinfo_cpu {
    int id;
    int package;
    int core;
    int arm_core; /* implementer << 12 | part */
    bool has_flags;
    uint64_t flags;
};

struct cpuinfo {
    struct cpuinfo_cpu *cpus;
    size_t count;
    const char *arch; /* as far as the form of the file shows it, or NULL */
    char model[128];
    char hardware[128];
    char board[128];
    /* Old Arm kernels describe only the CPU that read the file, once, at the end. */
    bool arm_cores_listed;
};

/* Cuts `text` up. -E2BIG past the limit of CPUs. `info` starts zeroed, and needs clearing. */
int cpuinfo_parse(char *text, struct cpuinfo *info);
void cpuinfo_clear(struct cpuinfo *info);

/* Our names for a set of flags, sorted. */
int cpuinfo_flag_names(uint64_t set, struct strv *names);
