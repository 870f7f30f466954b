/* What planner.c and each vendor's part of it share. */
#pragma once

#include "runtimes/plan.h"
#include "runtimes/versions.h"
#include "util/number.h"

#define PAST_THE_TABLES "newer than hwprobe's tables of " VERSIONS_CHECKED

struct planning {
    json_object *device;
    const char *arch;
    const struct installed *installed;
};

void plan_nvidia(const struct planning *planning, struct plan *plan);
bool cuda_wheel_runs_on(const struct planning *planning, const char *name, int capability);
int64_t speed_estimate(json_object *device, const struct plan *plan);
void plan_amd(const struct planning *planning, struct plan *plan);
void plan_intel(const struct planning *planning, struct plan *plan);

/* The value of the range that holds the device's PCI id, or 0. */
static inline int pci_range_value(const struct pci_range *table, json_object *device)
{
    const char *colon = strchr(doc_string(device, "pci_id"), ':');
    uint64_t id;

    if (colon && parse_hex(colon + 1, &id) == 0)
        for (; table->last; table++)
            if (id >= table->first && id <= table->last)
                return table->value;
    return 0;
}

/* Makes Vulkan the backend if it has a driver for the device. */
static inline bool take_vulkan(const struct planning *planning, enum worth worth, const char *why,
                               struct plan *plan)
{
    const char *library = installed_vulkan_for(planning->installed, planning->device);

    if (!library)
        return false;
    plan->backend = "vulkan";
    plan->worth = MAX(plan->worth, worth);
    TEXT_FORMAT(plan->backend_why, "%.256s; Vulkan has %s for it", why, library);
    return true;
}
