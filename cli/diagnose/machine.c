#include "cli/diagnose/machine.h"

#include "host/host.h"

/* Arm has no such CPU flag, and a hypervisor can hide it. */
static bool firmware_is_virtual(struct root *root)
{
    static const char *const marks[] = { "QEMU",       "KVM",      "VMware",   "Virtual Machine",
                                         "VirtualBox", "HVM domU", "OpenStack" };
    char vendor[128] = "", product[128] = "";

    ROOT_READ_LINE(root, "/sys/class/dmi/id/sys_vendor", vendor);
    ROOT_READ_LINE(root, "/sys/class/dmi/id/product_name", product);
    FOREACH (mark, marks)
        if (strstr(vendor, *mark) || strstr(product, *mark))
            return true;
    return streq(vendor, "Amazon EC2") && !strstr(product, "metal");
}

bool machine_is_guest(struct root *root, json_object *profile)
{
    char first_cpu[8192] = "";

    root_read_start(root, "/proc/cpuinfo", first_cpu, sizeof first_cpu - 1);
    return strstr(first_cpu, " hypervisor") || !doc_is(profile, "host_os", "linux") ||
           firmware_is_virtual(root);
}

bool machine_is_laptop(struct root *root, json_object *profile)
{
    cleanup(strv_clear) struct strv batteries = root_list(root, "/sys/class/power_supply", "BAT");

    STRV_FOREACH (name, &batteries)
        if (root_exists(root, TEXT("/sys/class/power_supply/%s", name)))
            return true;
    return host_is_portable(root) || doc_is(profile, "power_supply", "battery") ||
           text_has_word("laptop convertible tablet handset", doc_string(profile, "chassis"));
}

bool gpu_is_named(json_object *gpu, const char *words)
{
    char *cursor = TEXT("%s", words);

    for (const char *word; (word = text_next_word(&cursor));)
        if (strstr(doc_string(gpu, "name"), word))
            return true;
    return false;
}

/* NVIDIA leaves it out of its consumer and laptop cards. MI300A is integrated, and has it. */
bool gpu_does_peer_dma(json_object *gpu)
{
    return *doc_string(gpu, "bus_id") &&
           (accelerator_has_api(gpu, "cuda") || accelerator_has_api(gpu, "rocm")) &&
           (accelerator_is_kind(gpu, "gpu_discrete") || gpu_is_named(gpu, "Instinct")) &&
           !gpu_is_named(gpu, "GeForce Laptop Mobile");
}

/* Only NVML knows of NVLink, but SXM modules always have it. */
static bool are_linked(json_object *gpu, json_object *other)
{
    return doc_lists(gpu, "peers", record_id(other)) ||
           (gpu_is_named(gpu, "SXM") && gpu_is_named(other, "SXM"));
}

bool nic_is_working(json_object *nic, const char *kinds)
{
    return nic_is_active(nic) && text_has_word(kinds, doc_string(nic, "kind"));
}

json_object *machine_working_nic(json_object *profile, const char *kinds)
{
    DOC_FOREACH (nic, profile_nics(profile))
        if (nic_is_working(nic, kinds))
            return nic;
    return NULL;
}

bool gpu_is_pcie_peer(json_object *gpu, json_object *other)
{
    if (other == gpu || !gpu_does_peer_dma(gpu))
        return false;
    if (gpu_does_peer_dma(other))
        return accelerator_is_from(other, doc_string(gpu, "vendor")) && !are_linked(gpu, other);
    return *doc_string(other, "bus_id") && nic_is_working(other, FABRIC_KINDS " efa");
}

json_object *gpu_pcie_peer(json_object *profile, json_object *gpu)
{
    static const char *const lists[] = { "accelerators", "nics" };

    FOREACH (list, lists)
        DOC_FOREACH (other, doc_get(profile, *list))
            if (gpu_is_pcie_peer(gpu, other))
                return other;
    return NULL;
}
