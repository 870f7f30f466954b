#include "device/drivers.h"

#include <fnmatch.h>

#include "device/device.h"
#include "model/classify.h"
#include "util/pci_address.h"

#define LIST_DRIVER(name) &driver_##name,
const struct driver *const drivers[] = { DRIVERS(LIST_DRIVER) NULL };

const struct pci_model *drivers_find_pci_model(unsigned vendor, unsigned device,
                                               const struct driver **ret_driver)
{
    DRIVER_FOREACH (driver) {
        for (const struct pci_model *model = driver->pci_models; model && model->vendor; model++) {
            if (model->vendor != vendor || device < model->first || device > model->last)
                continue;
            if (ret_driver)
                *ret_driver = model->excluded ? NULL : driver;
            return model;
        }
    }
    return NULL;
}

static bool matches_any(const char *pattern, const struct strv *names)
{
    STRV_FOREACH (name, names)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

const struct soc_model *drivers_find_soc_model(const struct strv *compatible,
                                               const struct driver **ret_driver)
{
    DRIVER_FOREACH (driver) {
        for (const struct soc_model *row = driver->soc_models; row && row->compatible; row++) {
            if (!matches_any(row->compatible, compatible))
                continue;
            if (ret_driver)
                *ret_driver = row->excluded ? NULL : driver;
            return row;
        }
    }
    return NULL;
}

/* With no classes, any driver of that vendor. */
static const struct driver *find_by_vendor(unsigned vendor, unsigned classes)
{
    DRIVER_FOREACH (driver)
        FOREACH (id, driver->pci_vendors)
            if (vendor && *id == vendor && (driver->pci_classes & classes) == classes)
                return driver;
    return NULL;
}

static const struct driver *find_by_module(const char *module, bool on_soc)
{
    DRIVER_FOREACH (driver)
        if (driver->known_by_module && !driver->soc_models != on_soc &&
            text_has_word(driver->modules, module))
            return driver;
    return NULL;
}

static bool is_bound_by(const struct driver *driver, const char *module)
{
    return text_has_word(driver->modules, module) || text_has_word(driver->other_modules, module);
}

const struct driver *drivers_guess_pci(unsigned vendor, unsigned class, const char *module)
{
    enum { VGA = 0x0300, THREE_D = 0x0302, DISPLAY = 0x0380, COPROCESSOR = 0x0b40, ACCEL = 0x1200 };
    const struct driver *bound = find_by_module(module, false);
    const struct driver *display = find_by_vendor(vendor, PCI_DISPLAYS);
    const struct driver *accelerator = find_by_vendor(vendor, PCI_ACCELERATORS) ?: &driver_unknown;

    if (bound)
        return bound;
    /* A tree made by hand may have no class, but a GPU driver takes nothing but GPUs. */
    if (!class && display && is_bound_by(display, module))
        return display;
    /* Anyone else's VGA or display function is a BMC's or an emulator's. */
    if (class == VGA || class == DISPLAY)
        return display;
    if (class == THREE_D)
        return display ?: accelerator;
    /* Co-processors are mostly crypto engines and chipset parts, the GPU makers' too. */
    if (class == COPROCESSOR)
        return display || accelerator == &driver_unknown ? NULL : accelerator;
    return class == ACCEL ? accelerator : NULL;
}

bool drivers_trust_node(unsigned vendor)
{
    /* Hypervisors, and the makers of servers' consoles. */
    static const unsigned others[] = { 0,      0x1013, 0x102b, 0x1234, 0x1414, 0x15ad,
                                       0x19e5, 0x1a03, 0x1ab8, 0x1af4, 0x1b36, 0x80ee };

    FOREACH (other, others)
        if (*other == vendor)
            return false;
    return true;
}

const struct driver *drivers_guess_soc(const char *module)
{
    return find_by_module(module, true);
}

const char *drivers_vendor_name(unsigned vendor)
{
    return (find_by_vendor(vendor, 0) ?: &driver_unknown)->vendor;
}

const struct driver *drivers_find(json_object *device)
{
    const struct driver *by_module = NULL, *by_kind = NULL;

    if (doc_bool(device, "is_nic"))
        return &driver_rdma;
    DRIVER_FOREACH (driver) {
        if (!accelerator_is_from(device, driver->vendor))
            continue;
        if (doc_is(device, "id", driver->fixed_id))
            return driver;
        if (!by_module && is_bound_by(driver, doc_string(device, "driver")))
            by_module = driver;
        if (!by_kind && (accelerator_is_gpu(device) ? startswith(driver->kind, "gpu") != NULL
                                                    : accelerator_is_kind(device, driver->kind)))
            by_kind = driver;
    }
    return by_module ?: by_kind ?: &driver_unknown;
}

void drivers_locate(struct root *root, struct device *device)
{
    const char *name = startswith(device->id, "platform-");
    bool found = device->bus_id[0];

    if (found)
        TEXT_FORMAT(device->path, PCI_FOLDER "/%s", device->bus_id);
    else if (name && device->driver->locate)
        found = device->driver->locate(root, device->path);
    else if (name)
        found = root_exists(root, TEXT_FORMAT(device->path, PLATFORM_FOLDER "/%s", name));
    if (!found)
        device->path[0] = '\0';
}
