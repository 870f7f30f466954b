#include "device/pci.h"

#include "device/drivers.h"
#include "device/nodes.h"
#include "device/pcie.h"
#include "util/pci_address.h"

enum { CLASS_VGA = 0x0300, CLASS_DISPLAY = 0x0380, CLASS_ACCELERATOR = 0x1200 };

/* What to take a device for where its own files are missing. */
struct assumed {
    unsigned class, vendor;
    bool has_node; /* to render or compute with */
};

static unsigned read_id(struct root *root, const char *folder, const char *name)
{
    uint64_t value = 0;

    root_read_hex(root, TEXT("%s/%s", folder, name), &value);
    return value <= 0xffffff ? (unsigned)value : 0;
}

static bool is_second_screen(const struct device *found)
{
    const struct second_screen *screen = &found->driver->second_screen;

    return screen->address && endswith(found->bus_id, screen->address) &&
           (!screen->ids || id_is_in(found->device_id, screen->ids));
}

/* Fills in the ids, driver and family of the device at `path`. False if it does not count. */
static bool identify(struct scan *scan, struct device *found, struct assumed assumed)
{
    unsigned class = read_id(scan->root, found->path, "class") >> 8 ?: assumed.class;

    if (class >> 8 == 0x02)
        scan_check(scan, strv_add(&scan->network_functions, found->path));
    /* Most devices are bridges, storage, network or USB, and one read is enough for those. */
    if (class >> 8 == 0x01 || class >> 8 == 0x02 || class >> 8 == 0x06 || class >> 8 == 0x0c ||
        class == 0x0403)
        return false;

    found->vendor_id = read_id(scan->root, found->path, "vendor") ?: found->vendor_id;
    found->device_id = read_id(scan->root, found->path, "device");
    found->model = drivers_find_pci_model(found->vendor_id, found->device_id, &found->driver);
    device_read_module(scan, found);
    if (!found->model)
        found->driver = drivers_guess_pci(found->vendor_id, class, found->module);
    if (!found->model && !found->driver && assumed.has_node && drivers_trust_node(found->vendor_id))
        found->driver = &driver_unknown;
    /* Only one that a node vouches for gets here. Nothing on the first bus is a card. */
    if (found->driver == &driver_unknown && (class == CLASS_VGA || class == CLASS_DISPLAY))
        TEXT_COPY(found->kind, strstr(found->bus_id, ":00:") ? "gpu_integrated" : "gpu_discrete");
    if (!found->driver || is_second_screen(found))
        return false;
    /* Only the host sees this link. In a guest the same function is the GPU. */
    return !root_exists(scan->root, DEVICE_FILE(found, "physfn"));
}

static struct device *add(struct scan *scan, const char *path, const char *bus_id, const char *id,
                          const char *source, struct assumed assumed)
{
    struct device found = { .vendor_id = assumed.vendor };

    TEXT_FORMAT(found.path, "%s", path);
    TEXT_FORMAT(found.bus_id, "%s", bus_id);
    if (!identify(scan, &found, assumed))
        return NULL;

    struct device *device = scan_add(scan, found.driver, source, id, path);
    if (!device)
        return NULL;
    device->model = found.model;
    if (found.kind[0])
        TEXT_COPY(device->kind, found.kind);
    device->vendor_id = found.vendor_id;
    device->device_id = found.device_id;
    device->bound = found.bound;
    TEXT_COPY(device->module, found.module);
    TEXT_COPY(device->bus_id, bus_id);
    if (found.driver == &driver_unknown)
        TEXT_COPY(device->vendor, drivers_vendor_name(found.vendor_id));
    if (found.model && found.model->kind)
        TEXT_COPY(device->kind, found.model->kind);
    if (found.model && found.model->dtypes)
        device->dtypes = found.model->dtypes;
    nodes_claim(scan, device);
    return device;
}

struct device *pci_add_display(struct scan *scan, const char *bus_id, unsigned vendor)
{
    return add(scan, TEXT(PCI_FOLDER "/%s", bus_id), bus_id, TEXT("pci-%s", bus_id), "pci",
               (struct assumed){ CLASS_VGA, vendor });
}

void pci_find(struct scan *scan)
{
    cleanup(strv_clear) struct strv names = root_list(scan->root, PCI_FOLDER, "");
    char bus_id[32];

    /* Addresses are hexadecimal, so bus order is the order of their bytes. */
    strv_sort_unique(&names);
    STRV_FOREACH (name, &names)
        if (bus_id_parse(name, bus_id) && streq(name, bus_id))
            add(scan, TEXT(PCI_FOLDER "/%s", name), bus_id, TEXT("pci-%s", bus_id), "pci",
                (struct assumed){ 0 });
}

/* The PCI device that an unlinked node describes by its ids, or failing those by its driver. */
static struct device *find_twin(struct scan *scan, const struct class_device *entry)
{
    unsigned vendor = read_id(scan->root, entry->parent, "vendor");
    unsigned model = read_id(scan->root, entry->parent, "device");
    struct device parent = { 0 };

    TEXT_FORMAT(parent.path, "%s", entry->parent);
    device_read_module(scan, &parent);
    SCAN_FOREACH (device, scan) {
        bool same = vendor ? device->vendor_id == vendor && device->device_id == model
                           : parent.module[0] && streq(parent.module, device->module);

        if (same && !nodes_owned(scan, device, entry->class))
            return device;
    }
    return NULL;
}

void pci_find_unlinked(struct scan *scan)
{
    for (size_t i = 0; i < scan->n_class_devices; i++) {
        struct class_device *entry = &scan->class_devices[i];
        bool render = streq(entry->class, "drm");
        const char *id = entry->bus_id[0] ? TEXT("pci-%s", entry->bus_id)
                                          : TEXT("%s-%s", entry->class, entry->name);

        if (entry->owner[0] || (!render && !streq(entry->class, "accel")))
            continue;

        /* Only in a tree made by hand is the parent a plain folder of that name. */
        struct device *device = !entry->bus_id[0] && streq(basename(entry->parent), "device")
                                    ? find_twin(scan, entry)
                                    : NULL;
        if (!device && root_exists(scan->root, TEXT("%s/vendor", entry->parent)))
            device =
                add(scan, entry->parent, entry->bus_id, id, entry->class,
                    (struct assumed){ render ? CLASS_VGA : CLASS_ACCELERATOR, .has_node = true });
        if (device) {
            TEXT_COPY(entry->owner, device->id);
            device->bound = true;
        }
    }
}

void pci_read_state(struct scan *scan, struct device *device)
{
    if (!device->path[0] || !device->vendor_id)
        return;

    root_read_int(scan->root, DEVICE_FILE(device, "numa_node"), &device->numa_node);
    /* Without a node the list is all online CPUs, which says nothing. */
    if (device->numa_node >= 0)
        root_read_cpu_list(scan->root, DEVICE_FILE(device, "local_cpulist"), &device->local_cpus);
    if (root_line_is(scan->root, DEVICE_FILE(device, "boot_vga"), "1"))
        scan_check(scan, doc_set_bool(device->extras, "boot_display", true));
    device->removable = root_line_is(scan->root, DEVICE_FILE(device, "removable"), "removable");

    pcie_find_path(scan->root, device);

    /* Everything below reads the configuration space, which wakes the device and its bridge. */
    device_test_loss(device, CAUSE_OFF_THE_BUS,
                     device->pm.suspended ? -ENODATA : pcie_is_off_the_bus(scan->root, device),
                     PCIE_OFF_THE_BUS);
    if (!device->pm.suspended && !device->left_idle && device->cause != CAUSE_OFF_THE_BUS)
        pcie_read_best_link(scan->root, device);
}
