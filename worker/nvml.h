/* NVML, found at run time. */
#pragma once

#include "worker/backends.h"
#include "worker/nvml_types.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define NVML_MEMBER(name, ...) int (*name)(__VA_ARGS__);
extern struct nvml_functions {
    NVML_FUNCTIONS(NVML_MEMBER)
} nvml;

/* Older drivers lack some functions. */
#define NVML(name, ...) (nvml.name ? nvml.name(__VA_ARGS__) : NO_FUNCTION)

/* Sets a metric to `factor` times the number that a function gives through its last argument. */
#define NVML_SET(query, metric, factor, name, ...)                                                 \
    ({                                                                                             \
        unsigned given = 0;                                                                        \
        int call_status = NVML(name, __VA_ARGS__, &given);                                         \
        if (call_status == SUCCESS && given != UINT32_MAX)                                         \
            query_set(query, metric, (unsigned long long)given *(factor));                         \
        call_status;                                                                               \
    })

enum { MOST_MIG_INSTANCES = 64 };

struct mig_instance {
    void *handle;
    unsigned index;
    int64_t gpu_instance; /* those of one share its memory; -1 if it is unknown */
};

/* nvml_mig.c: how many instances it has listed, or else one of these. */
enum { MIG_IS_OFF = -1, MIG_IS_UNKNOWN = -2 };
int nvml_list_instances(void *gpu, struct mig_instance instances[MOST_MIG_INSTANCES]);
void nvml_read_mig(struct query *query, void *gpu);

/* nvml_processes.c: the processes on a GPU. A zeroed one has none. */
struct gpu_processes {
    struct gpu_process {
        unsigned pid;
        int64_t bytes;    /* or -1 */
        int64_t instance; /* its index, or -1 */
        bool computes;    /* else it only draws */
    } * items;
    size_t count, computing;
    bool known, refused;
};

void gpu_processes_clear(struct gpu_processes *all);

/* Adds those of a GPU, or with an `instance` of 0 or more, of that MIG instance's handle. */
void nvml_add_processes(void *handle, int64_t instance, struct gpu_processes *all);
void nvml_list_processes(struct query *query, void *gpu, struct gpu_processes *all);

/* nvml_load.c: GROUP_LOAD and GROUP_PROCESSES. Returns the status of the query for its memory. */
int nvml_read_load(struct query *query, void *gpu);

/* nvml_counters.c: GROUP_COUNTERS, but for the reasons of a slowdown. */
/* A bit for each NVLink. One that sleeps to save power is up. */
struct links {
    uint64_t known, up;
};

struct links nvml_find_links(void *gpu);
void nvml_read_counters(struct query *query, void *gpu);

/* Of fields whose `id` and `scope` are set. This is one call however many they are. */
void nvml_get_fields(void *gpu, struct health_field *fields, size_t count);

/* -1 if the GPU does not have it. */
int64_t nvml_field_value(const struct health_field *field);

void nvml_read_fabric(struct query *query, void *gpu);
