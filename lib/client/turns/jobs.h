/* Who uses, claims and waits for devices. The keys are in hwprobectl-ps(1). */
#pragma once

#include "client/hwprobe.h"
#include "model/doc.h"

enum {
    JOBS_BY_PROCESS = 1 << 0,   /* a claim's processes each have their row */
    JOBS_EVERY_WAITER = 1 << 1, /* also those that can use none of the devices */
};

/* For the accelerators of `profile` that `readings` has, which were taken with their processes. */
int jobs_list(hwprobe *context, json_object *profile, json_object *readings, unsigned flags,
              json_object **ret_jobs);
