#include "runtimes/installed.h"

#include "runtimes/versions.h"
#include "runtimes/vulkan.h"

/* Mesa installs all of its drivers on every machine, so one counts only for its own hardware. */
static const struct {
    const char *library;
    const char *kernel_drivers;
    const char *vendor; /* decides where a container hides the kernel's driver */
} vulkan_drivers[] = {
    { "libvulkan_radeon.so", "amdgpu", "amd" },
    { "amdvlk64.so", "amdgpu", "amd" },
    { "libvulkan_intel.so", "i915 xe", "intel" },
    { "libvulkan_nouveau.so", "nouveau" },
    { "libGLX_nvidia.so.0", "nvidia" },
    { "libEGL_nvidia.so.0", "nvidia" },
    { "libvulkan_asahi.so", "asahi" },
};

const char *installed_vulkan_for(const struct installed *installed, json_object *device)
{
    const char *driver = doc_string(device, "driver");

    if (!accelerator_has_api(device, "drm") ||
        text_has_word(amd_targets_without_graphics, doc_string(device, "target")))
        return NULL;
    FOREACH (row, vulkan_drivers)
        if (strv_contains(&installed->vulkan_drivers, row->library) &&
            (*driver ? text_has_word(row->kernel_drivers, driver)
                     : streq(row->vendor, doc_string(device, "vendor"))))
            return row->library;
    return NULL;
}

int installed_find(struct root *root, bool for_caller, struct installed *installed)
{
    cleanup(libraries_clear) struct libraries libraries = { root, for_caller };
    const char *prefix = libraries_variable(&libraries, "ROCM_PATH");

    int r = libraries_find_folders(&libraries);
    if (r < 0)
        return r;

    if (prefix)
        installed->rocm = rocm_find_in(root, prefix);
    if (!installed->rocm.installed)
        installed->rocm = rocm_find(root);
    if (libraries_have(&libraries, "libze_loader.so.1")) {
        installed->level_zero_gpu = libraries_have(&libraries, "libze_intel_gpu.so.1");
        installed->level_zero_npu = libraries_have(&libraries, "libze_intel_npu.so.1") ||
                                    libraries_have(&libraries, "libze_intel_vpu.so.1");
    }
    return vulkan_find_drivers(&libraries, &installed->vulkan_drivers);
}

void installed_clear(struct installed *installed)
{
    strv_clear(&installed->vulkan_drivers);
}
