#include "device/plain.h"

#include "device/nodes.h"
#include "device/pcie.h"

static void read_name(struct scan *scan, struct device *device)
{
    const struct driver *driver = device->driver;
    const struct class_device *entry = nodes_owned(scan, device, driver->class);

    /* Drivers answer these from memory, so a sleeping NPU keeps both its sleep and its name. */
    if (driver->name_file &&
        ROOT_READ_LINE(scan->root, DEVICE_FILE(device, driver->name_file), device->name) < 0 &&
        entry)
        ROOT_READ_LINE(scan->root, TEXT("%s/%s", entry->path, driver->name_file), device->name);
}

static bool need_vfio_group(struct scan *scan, struct device *device)
{
    char group[TEXT_SIZE] = "GROUP";

    root_read_link(scan->root, DEVICE_FILE(device, "iommu_group"), group);
    return nodes_need(scan, device, TEXT("/dev/vfio/%s", basename(group)));
}

/* The API that the device's own node offers, or NULL. */
static const char *need_own_node(struct scan *scan, struct device *device)
{
    const struct driver *driver = device->driver;

    if (driver->works_through_vfio && streq(device->module, "vfio-pci"))
        return need_vfio_group(scan, device) ? driver->api : NULL;

    /* Where the kernel has a class for it, a maker's node is the exception, and is not missed. */
    bool is_usual = !text_has_word("drm accel", driver->class ?: "");
    if (driver->node && !nodes_owned(scan, device, driver->class) &&
        (is_usual || nodes_match_pattern(scan, device, driver->node)))
        return nodes_need_pattern(scan, device, driver->node) ? driver->node_api ?: driver->api
                                                              : NULL;
    if (driver->node_api && nodes_match_pattern(scan, device, driver->node) &&
        nodes_need_pattern(scan, device, driver->node))
        TEXT_COPY(device->apis, driver->node_api);
    return !driver->class || nodes_need_class(scan, device, driver->class) ? driver->api : NULL;
}

void probe_plain(struct scan *scan, struct device *device)
{
    char shared[TEXT_SIZE], *cursor = TEXT_FORMAT(shared, "%s", device->driver->shared_nodes ?: "");

    read_name(scan, device);
    if (!device->ready)
        return;

    const char *api = need_own_node(scan, device);
    for (const char *node; (node = text_next_word(&cursor));)
        if (!nodes_need(scan, device, node))
            api = NULL;
    if (api)
        text_append(device->apis, sizeof device->apis, " ", api);
}

void sample_plain(struct sampler *sampler)
{
    sampler_read_shared_memory(sampler);
    if (sampler_wants(sampler, GROUP_LOAD)) {
        sampler_read_devfreq(sampler);
        pcie_sample_link(sampler);
    }
}
