/* Makes a plan for a device, through the part for its vendor. */
#pragma once

#include "runtimes/plan.h"

/* `arch` is the machine's. A NULL `device` is the CPU. */
struct plan plan_for(json_object *device, const char *arch, const struct installed *installed);

/* Whether what `build` says to install also runs on a device with this plan. */
bool plan_covers(const struct plan *build, json_object *device, const struct plan *plan,
                 const char *arch);

/* A stand-in for the main device of a saved profile that only names one. NULL without memory. */
json_object *plan_named_device(json_object *profile);
