#include "device/soc.h"

#include "device/drivers.h"
#include "device/nodes.h"
#include "host/host.h"

struct strv soc_compatible(struct root *root, const char *path)
{
    struct strv names = host_compatible(root, TEXT("%s/of_node", path));
    cleanup(freep) char *uevent = NULL;
    char name[128];

    /* In a container the link leads into /sys/firmware, which is masked. */
    if (!names.count && root_read_text(root, TEXT("%s/uevent", path), &uevent) == 0)
        while (text_field(uevent, TEXT("OF_COMPATIBLE_%zu", names.count), '=', name, sizeof name))
            if (names.count == 16 || strv_add(&names, name) < 0)
                break;
    return names;
}

static struct device *add(struct scan *scan, const struct driver *driver, const char *path,
                          const char *name)
{
    if (!driver)
        return NULL;
    SCAN_FOREACH (other, scan)
        if (other->driver == driver && driver->listed_once)
            return NULL;

    struct device *device = scan_add(scan, driver, "platform", TEXT("platform-%s", name), path);
    if (device) {
        device_read_module(scan, device);
        nodes_claim(scan, device);
    }
    return device;
}

/* False if the table says nothing of the device. */
static bool add_by_compatible(struct scan *scan, const char *path, const char *name)
{
    cleanup(strv_clear) struct strv compatible = soc_compatible(scan->root, path);
    const struct driver *driver = NULL;
    const struct soc_model *model = drivers_find_soc_model(&compatible, &driver);
    struct device *device = add(scan, driver, path, name);

    if (device && model)
        TEXT_COPY(device->name, model->name ?: "");
    return model;
}

/* For a chip that is newer than our table, or that ACPI describes. */
static void add_by_driver(struct scan *scan, const struct class_device *entry, const char *name)
{
    struct device parent = { 0 };

    TEXT_FORMAT(parent.path, "%s", entry->parent);
    device_read_module(scan, &parent);

    const struct driver *driver = drivers_guess_soc(parent.module);
    /* Unlike a render node, an accel node is made only for computing. */
    if (!driver && parent.module[0] && streq(entry->class, "accel"))
        driver = &driver_unknown;

    struct device *device = add(scan, driver, entry->parent, name);
    if (device && driver == &driver_unknown)
        TEXT_COPY(device->kind, "npu");
}

void soc_add_lone_node(struct scan *scan, const struct driver *driver, const char *name,
                       const char *module)
{
    SCAN_FOREACH (other, scan)
        if (streq(other->driver->node, driver->node))
            return;

    struct device *device = scan_add(scan, driver, "platform", TEXT("platform-%s", name), "");
    if (device) {
        TEXT_COPY(device->module, module);
        device->bound = true;
    }
}

static void find_on_bus(struct scan *scan)
{
    /* A PC has dozens of platform devices to read, and no device tree that could name one. */
    if (root_is_live(scan->root) && doc_is(scan->facts, "arch", "x86_64"))
        return;

    cleanup(strv_clear) struct strv names = root_list(scan->root, PLATFORM_FOLDER, "");
    STRV_FOREACH (name, &names)
        add_by_compatible(scan, TEXT(PLATFORM_FOLDER "/%s", name), name);
}

void soc_find(struct scan *scan)
{
    find_on_bus(scan);

    /* A tree made by hand may have a device only as the parent of its node. */
    for (size_t i = 0; i < scan->n_class_devices; i++) {
        struct class_device entry = scan->class_devices[i];
        const char *name = basename(entry.parent);

        name = streq(name, "device") ? entry.name : name;
        if (!entry.owner[0] && !entry.bus_id[0] &&
            !devices_find(&scan->devices, TEXT("platform-%s", name)) &&
            !add_by_compatible(scan, entry.parent, name))
            add_by_driver(scan, &entry, name);
    }
}
