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

/* nvml_load.c: GROUP_LOAD and GROUP_PROCESSES. Returns the status of the query for its memory. */
int nvml_read_load(struct query *query, void *gpu);

/* nvml_counters.c: GROUP_COUNTERS, but for the reasons of a slowdown. */
void nvml_read_counters(struct query *query, void *gpu);

/* Of fields whose `id` and `scope` are set. This is one call however many they are. */
void nvml_get_fields(void *gpu, struct health_field *fields, size_t count);

/* -1 if the GPU does not have it. */
int64_t nvml_field_value(const struct health_field *field);

void nvml_read_fabric(struct query *query, void *gpu);
