#include "device/names.h"

#include <dlfcn.h>

#include "probe/accel/answers.h"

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

static int ask_hwdb(const struct probe *probe, const struct strv *arguments, json_object *records)
{
    struct libudev udev;
    void *hwdb = load_libudev(&udev) ? udev.hwdb_new(NULL) : NULL;
    int r = 0;

    if (!hwdb)
        return -ENOENT;
    for (size_t i = 0; i + 1 < arguments->count; i += 2) {
        json_object *record = json_object_new_object();

        keep_error(&r, doc_set_string(record, "bus_id", arguments->items[i]));
        keep_error(&r, doc_set_known_string(record, "name",
                                            look_up(&udev, hwdb, arguments->items[i + 1])));
        keep_error(&r, doc_append(records, record));
    }
    udev.hwdb_unref(hwdb);
    return r;
}

static int add_arguments(const struct device *device, struct strv *arguments)
{
    return strv_add(arguments, device->bus_id)
               ?: strv_add(arguments, TEXT("pci:v%08Xd%08X", device->vendor_id, device->device_id));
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

void names_fill(struct scan *scan)
{
    static const struct tool hwdb = { .topic = "hwdb",
                                      .run = ask_hwdb,
                                      .concerns = lacks_name,
                                      .add_arguments = add_arguments,
                                      .harmless = true };

    SCAN_FOREACH (device, scan) {
        if (!device->name[0])
            TEXT_COPY(device->name, doc_string(scan_previous_if_unread(scan, device), "name"));
        if (!device->name[0] && device->model && device->model->name)
            TEXT_COPY(device->name, device->model->name);
        if (!device->name[0] && !device->device_id)
            TEXT_COPY(device->name, device->driver->name);
    }

    answers_ask(scan, &hwdb);
    SCAN_FOREACH (device, scan) {
        const char *found = doc_string(device_answer(device, &hwdb), "name");

        if (*found)
            take_hwdb_name(device, found);
        else if (lacks_name(device))
            TEXT_FORMAT(device->name, "%s %04x:%04x", device->driver->name, device->vendor_id,
                        device->device_id);
    }
}
