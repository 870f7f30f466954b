#include "device/enumerate.h"

#include "device/diagnose.h"
#include "device/drivers.h"
#include "device/hidden_npu.h"
#include "device/names.h"
#include "device/nodes.h"
#include "device/pci.h"
#include "device/plain.h"
#include "device/record.h"
#include "device/slots.h"
#include "device/soc.h"
#include "host/host.h"

static struct device *add_for_backend(struct scan *scan, const struct driver *driver,
                                      const char *id)
{
    const char *modules = driver->backend->modules;
    struct device *device = scan_add(scan, driver, driver->backend->name, id, "");

    if (device) {
        TEXT_FORMAT(device->module, "%.*s", (int)strcspn(modules, " "), modules);
        device->bound = true;
    }
    return device;
}

/* Only with a sign of its driver: elsewhere a library would load that, which changes the machine.
 */
static bool needs_card_list(struct scan *scan, const struct driver *driver)
{
    char *cursor = TEXT("%s", driver->backend->list_nodes);

    DEVICE_FOREACH (device, &scan->devices)
        if (streq(device->vendor, driver->vendor))
            return false;
    for (const char *node; (node = text_next_word(&cursor));)
        if (root_exists(scan->root, node))
            return true;
    return false;
}

/* Where the kernel shows none of a vendor's devices, as under WSL, its library may still. */
static void add_listed_cards(struct scan *scan, const struct driver *driver)
{
    const char *name = driver->backend->name;
    struct device *list =
        needs_card_list(scan, driver) ? add_for_backend(scan, driver, name) : NULL;

    if (!list)
        return;
    list->is_card_list = true;
    device_read_sources(list, doc_get(scan->known, name));

    DOC_FOREACH (card, sample_list(device_facts(list), METRIC_CARDS)) {
        const char *bus_id = json_object_get_string(card), *id = TEXT("pci-%s", bus_id);
        bool has_address = *bus_id && !devices_find(&scan->devices, id);
        struct device *device =
            add_for_backend(scan, driver, has_address ? id : TEXT("%s-%zu", name, card_index));

        if (device)
            TEXT_COPY(device->bus_id, bus_id);
    }
}

/* Ignored devices count too, since they still take a node number. */
static void count_siblings(const struct scan *scan, struct device *device)
{
    DEVICE_FOREACH (other, &scan->devices) {
        if (other == device)
            device->ordinal = (int64_t)device->siblings;
        device->siblings += other->driver == device->driver && other->bound &&
                            !other->is_card_list && streq(other->module, device->module);
    }
}

static void enumerate(struct scan *scan)
{
    nodes_index(scan);
    pci_find(scan);
    pci_find_unlinked(scan);
    soc_find(scan);
    DRIVER_FOREACH (driver)
        if (driver->enumerate)
            driver->enumerate(scan);
    DRIVER_FOREACH (driver)
        if (driver->backend && driver->backend->list_nodes)
            add_listed_cards(scan, driver);

    DEVICE_FOREACH (device, &scan->devices) {
        const char *ids = TEXT("%04x:%04x", device->vendor_id, device->device_id);

        count_siblings(scan, device);
        TEXT_COPY(device->pci_id, device->device_id ? ids : "");
        device->ignored =
            !device->is_card_list &&
            scan_ignores(scan, (const char *[]){ device->id, device->bus_id,
                                                 device->is_nic ? device->name : device->vendor,
                                                 ids, NULL });

        /* sysfs makes the driver link anew at each bind, with a new inode. */
        if (device->bound)
            device->binding =
                1 + (int64_t)(root_identity(scan->root, DEVICE_FILE(device, "driver")) % INT32_MAX);
    }
}

/* What the monitor has learnt of it holds for as long as its driver stays bound. */
static void recall(struct scan *scan, struct device *device)
{
    json_object *known = doc_get(scan->known, device->id), *before = scan_previous(scan, device);

    if (doc_int(known, "binding") == device->binding && doc_is(known, "pci_id", device->pci_id))
        device_read_sources(device, known);
    pm_refresh(scan->root, device->path, &device->pm);
    device->left_idle = device->pm.is_known && device->pm.autosuspends &&
                        accelerator_is_usable(before) && doc_is(before, "driver", device->module);
    if (device->kernel.cause == CAUSE_WEDGED)
        device_apply_loss(device, &device->kernel);
}

static void probe(struct scan *scan, struct device *device)
{
    device->hung = !step_begin(scan->steps, device->id);
    if (device->hung) {
        device_set_cause(device, REASON_NOT_RESPONDING, CAUSE_DRIVER_HANGS, "%s",
                         DEVICE_STOPPED(device, "its driver hangs when asked about it"));
        return;
    }

    pci_read_state(scan, device);
    if (device->is_nic) {
        device->driver->probe(scan, device);
        return;
    }
    diagnose_driver(scan, device);
    (device->driver->probe ?: probe_plain)(scan, device);
    diagnose_nodes(scan, device);

    cleanup(strv_clear) struct strv chips =
        root_list_numbered(scan->root, DEVICE_FILE(device, "hwmon"), "hwmon");
    device->has_hwmon = device->path[0] && chips.count;

    /* A snapshot has no real UUIDs, but one that stands for each. */
    json_object *alias = doc_find(doc_get(scan->answers, ALIASES_TOPIC), "id", device->id);
    if (alias && !root_is_live(scan->root))
        TEXT_COPY(device->uuid, doc_string(alias, "uuid"));
}

/* One hang is enough to keep work from starting on a new device, but not to stop it on a known one.
 */
static bool is_only_stalled(const struct scan *scan, const struct device *device)
{
    return device->hung && accelerator_is_usable(scan_previous(scan, device)) &&
           !doc_bool(doc_get(scan->known, device->id), "given_up");
}

static int list_nics(const struct scan *scan)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();
    int r = 0;

    DEVICE_FOREACH (nic, &scan->devices)
        if (nic->is_nic && nic->name[0] && !nic->ignored)
            keep_error(&r, doc_append(list, scan_record(scan, nic)));
    json_object_object_del(scan->facts, "nics");
    return r < 0 || !doc_length(list) ? r : doc_set(scan->facts, "nics", steal(list));
}

int scan_accelerators(struct scan *scan)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();
    int r = 0;

    scan->wsl = startswith(doc_string(scan->facts, "host_os"), "wsl");
    scan->ram_bytes = doc_int(scan->facts, "ram_total_bytes");
    enumerate(scan);

    bool is_portable = scan->devices.count && host_is_portable(scan->root);
    DEVICE_FOREACH (device, &scan->devices) {
        if (device->ignored || device->is_card_list)
            continue;
        device->in_portable = is_portable;
        recall(scan, device);
        probe(scan, device);
    }
    step_begin(scan->steps, "");
    names_fill(scan);
    slots_fill(scan);
    keep_error(&r, hidden_npu_note(scan));

    SCAN_FOREACH (device, scan) {
        /* Its files went one by one as we read them, so what we have of it is not the truth. */
        if (device->path[0] && !root_exists(scan->root, device->path))
            return -EAGAIN;
        keep_error(&r, doc_append(list, is_only_stalled(scan, device)
                                            ? doc_copy(scan_previous(scan, device))
                                            : scan_record(scan, device)));
    }
    return keep_error(&r, doc_set(scan->facts, "accelerators", steal(list))) ?: list_nics(scan);
}
