#include "device/names.h"

#include <dlfcn.h>

/* Most machines need no name from it, so libudev is loaded only here. Its types are opaque. */
struct libudev {
    void *(*hwdb_new)(void *udev);
    void *(*hwdb_unref)(void *hwdb);
    void *(*hwdb_get_properties_list_entry)(void *hwdb, const char *modalias, unsigned flags);
    void *(*list_entry_get_by_name)(void *entries, const char *name);
    const char *(*list_entry_get_value)(void *entry);
};

#define LOAD(name) (*(void **)&udev->name = dlsym(library, "udev_" #name))

static bool load_libudev(struct libudev *udev)
{
    void *library = dlopen("libudev.so.1", RTLD_LAZY | RTLD_NODELETE);

    return library && LOAD(hwdb_new) && LOAD(hwdb_unref) && LOAD(hwdb_get_properties_list_entry) &&
           LOAD(list_entry_get_by_name) && LOAD(list_entry_get_value);
}

static const char *look_up(const struct libudev *udev, void *hwdb, const char *modalias)
{
    void *entries = udev->hwdb_get_properties_list_entry(hwdb, modalias, 0);

    return udev->list_entry_get_value(
        udev->list_entry_get_by_name(entries, "ID_MODEL_FROM_DATABASE"));
}

static bool lacks_name(const struct device *device)
{
    return !device->name[0] && device->device_id;
}

/* pci.ids says "GP102 [GeForce GTX 1080 Ti]" under its vendor. People say the part in brackets. */
static void take_hwdb_name(struct device *device, const char *model)
{
    const char *maker =
        streq(device->driver->vendor, "unknown")
            ? ""
            : TEXT("%.*s ", (int)strlen(device->driver->vendor), device->driver->name);
    const char *bracket = endswith(model, "]") ? strchr(model, '[') : NULL;
    const char *name = bracket ? TEXT("%.*s", (int)strlen(bracket) - 2, bracket + 1) : model;

    TEXT_COPY(device->name, TEXT("%s%s", startswith(name, maker) ? "" : maker, name));
}

static int add_hwdb_answer(const struct libudev *udev, void *hwdb, const struct device *device,
                           json_object *records)
{
    const char *name =
        look_up(udev, hwdb, TEXT("pci:v%08Xd%08X", device->vendor_id, device->device_id));
    json_object *record = json_object_new_object();

    return doc_append(records, record) ?: doc_set_string(record, "bus_id", device->bus_id)
                                       ?: doc_set_string(record, "pci_id", device->pci_id)
                                       ?: doc_set_known_string(record, "name", name);
}

/* Its answers are kept, for later scans and for a snapshot. */
static void ask_hwdb(struct scan *scan)
{
    json_object *records = json_object_new_array(), *before = doc_get(scan->answers, "hwdb");
    struct libudev udev;
    void *hwdb = NULL;

    SCAN_FOREACH (device, scan) {
        json_object *known = doc_find(before, "bus_id", device->bus_id);

        if (!lacks_name(device))
            continue;
        if (known && doc_is(known, "pci_id", device->pci_id))
            scan_check(scan, doc_append(records, json_object_get(known)));
        else if (hwdb || (load_libudev(&udev) && (hwdb = udev.hwdb_new(NULL))))
            scan_check(scan, add_hwdb_answer(&udev, hwdb, device, records));
    }
    if (hwdb)
        udev.hwdb_unref(hwdb);
    scan_check(scan, doc_set(scan->answers, "hwdb", records));
}

void names_fill(struct scan *scan)
{
    SCAN_FOREACH (device, scan) {
        if (!device->name[0])
            TEXT_COPY(device->name, doc_string(scan_previous_if_unread(scan, device), "name"));
        if (!device->name[0] && device->model && device->model->name)
            TEXT_COPY(device->name, device->model->name);
        if (!device->name[0] && !device->device_id)
            TEXT_COPY(device->name, device->driver->name);
    }
    if (root_is_live(scan->root))
        ask_hwdb(scan);

    SCAN_FOREACH (device, scan) {
        const char *found =
            doc_string(doc_find(doc_get(scan->answers, "hwdb"), "bus_id", device->bus_id), "name");

        if (lacks_name(device) && *found)
            take_hwdb_name(device, found);
        else if (lacks_name(device))
            TEXT_FORMAT(device->name, "%s %s", device->driver->name, device->pci_id);
    }
}
