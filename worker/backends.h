/* The code behind each struct backend. Only the worker has it, since it may hang, crash or leak. */
#pragma once

#include "device/device.h"
#include "monitor/call.h"

/* One request about one device. Several threads may each be in a backend with their own. */
struct query {
    struct worker_call *call;
    const struct device *device;
    const char *node; /* the device's first */
    unsigned groups;
    struct sample sample;
};

/* Each announces the step "" once any library has started, and sets what it learns. */
void query_nvml(struct query *query);
void query_drm(struct query *query);
void query_gaudi(struct query *query);
void query_xdna(struct query *query);
void query_xpu_smi(struct query *query);

static inline void query_step(struct query *query, const char *name)
{
    step_begin(&query->call->steps, name);
}

/* A library's unsigned number. All ones is how it says that it has none, which no metric admits. */
static inline void query_set(struct query *query, enum metric metric, unsigned long long value)
{
    if (value <= INT64_MAX && value != UINT32_MAX)
        sample_set(&query->sample, metric, (int64_t)value);
}
