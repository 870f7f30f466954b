/* What the files that make up the advice share. */
#pragma once

#include "client/advice/ram.h"
#include "runtimes/variables.h"

struct advising {
    json_object *machine;
    json_object *readings;
    int64_t need_bytes;
    json_object *profile; /* as the caller can use it */
    struct root *root;    /* NULL if there are no files to go with the profile */
    bool for_caller;      /* this process's variables apply */
    struct error *error;

    struct process_limits process_limits;
    struct installed installed;
    struct budget ram;

    json_object *device; /* what is sure about the chosen one, owned; NULL for the CPU */
    bool is_part;        /* the process gets a MIG instance or a partition of it */
    struct plan plan;
    struct variables variables;
    json_object *advice;
};

/* device.c: chooses, and sets `device`, `plan` and `variables`. It comes first. */
int advise_device(struct advising *advising);

/* build.c: sets `backend`, `torch_wheel`, `cuda_max`, `env`, `hint` and `dtype`. */
int advise_build(struct advising *advising);

/* cpus.c: sets `threads` and `cpus`. */
int advise_cpus(struct advising *advising);

/* memory.c: sets `memory_bytes`, `memory_free_bytes` and `ram_bytes`. */
int advise_memory(struct advising *advising);

/* What a process could have of the device now, or at most if that is unknown; else negative. */
int64_t memory_room(const struct advising *advising, json_object *device, bool is_part);
