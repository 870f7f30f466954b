/* The compute runtimes that a process would find. A file shows a driver, not that it works. */
#pragma once

#include "model/doc.h"
#include "runtimes/rocm.h"

/* A zeroed one has nothing. */
struct installed {
    struct rocm rocm;
    struct strv vulkan_drivers;
    bool level_zero_gpu, level_zero_npu;
};

/* With `for_caller`, LD_LIBRARY_PATH and its kin apply. Clear it also after a failure. */
int installed_find(struct root *root, bool for_caller, struct installed *installed);
void installed_clear(struct installed *installed);

/* The library that drives this device through Vulkan, or NULL. */
const char *installed_vulkan_for(const struct installed *installed, json_object *device);
