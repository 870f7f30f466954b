#include "device/hidden_npu.h"

#include <fnmatch.h>

#include "device/drivers.h"
#include "util/pci_address.h"

static bool has_npu(const char *cpu_model)
{
    DRIVER_FOREACH (driver)
        for (char *rest = driver->processors ? TEXT("%s", driver->processors) : NULL; rest;)
            if (fnmatch(strsep(&rest, "|"), cpu_model, 0) == 0)
                return true;
    return false;
}

/* A guest is shown only the devices that it was given, and some sandboxes show no bus. */
static bool sees_whole_bus(struct scan *scan)
{
    cleanup(strv_clear) struct strv functions = root_list(scan->root, PCI_FOLDER, "");
    char first_cpu[8192] = "";

    root_read_start(scan->root, "/proc/cpuinfo", first_cpu, sizeof first_cpu - 1);
    return functions.count && !scan->wsl && !strstr(first_cpu, " hypervisor");
}

int hidden_npu_note(struct scan *scan)
{
    json_object_object_del(scan->facts, "npu_hint");
    DEVICE_FOREACH (device, &scan->devices)
        if (streq(device->kind, "npu"))
            return 0;

    if (!has_npu(doc_string(scan->facts, "cpu_model")) || !sees_whole_bus(scan))
        return 0;
    return doc_set_string(
        scan->facts, "npu_hint",
        "This processor has an NPU, but it is not on the bus. Turn it on in the firmware's "
        "settings (UEFI or BIOS), where it may be called IPU or VPU, or update the firmware.");
}
