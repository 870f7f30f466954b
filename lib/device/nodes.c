#include "device/nodes.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "device/drivers.h"
#include "util/pci_address.h"

enum { MOST_CLASS_DEVICES = 16 * LIMIT_ACCELERATORS };

static const char *class_prefix(const char *class)
{
    return streq(class, "drm") ? "renderD" : streq(class, "accel") ? "accel" : NULL;
}

static void cut_last_part(char *path)
{
    *(strrchr(path, '/') ?: path) = '\0';
}

static void find_parent(struct scan *scan, struct class_device *entry)
{
    cleanup(freep) char *uevent = NULL;
    char slot[32];

    if (root_resolve(scan->root, TEXT("%s/device", entry->path), entry->parent) < 0 &&
        root_resolve(scan->root, entry->path, entry->parent) == 0) {
        cut_last_part(entry->parent);
        if (streq(basename(entry->parent), entry->class))
            cut_last_part(entry->parent);
    }
    if (!bus_id_parse(basename(entry->parent), entry->bus_id) &&
        root_read_text(scan->root, TEXT("%s/uevent", entry->parent), &uevent) == 0 &&
        text_field(uevent, "PCI_SLOT_NAME", '=', slot, sizeof slot))
        bus_id_parse(slot, entry->bus_id);
}

static struct strv list_class(struct scan *scan, const char *folder, const char *class)
{
    const char *prefix = class_prefix(class);

    return prefix ? root_list_numbered(scan->root, folder, prefix)
                  : root_list(scan->root, folder, "");
}

static void index_folder(struct scan *scan, const char *folder, const char *class,
                         const char *owner)
{
    cleanup(strv_clear) struct strv names = list_class(scan, folder, class);

    STRV_FOREACH (name, &names) {
        if (scan->n_class_devices >= MOST_CLASS_DEVICES)
            return;
        if (array_grow(&scan->class_devices, scan->n_class_devices, sizeof *scan->class_devices)) {
            scan_check(scan, -ENOMEM);
            return;
        }

        struct class_device *entry = &scan->class_devices[scan->n_class_devices++];
        *entry = (struct class_device){ class };
        TEXT_COPY(entry->name, name);
        TEXT_COPY(entry->owner, owner);
        TEXT_FORMAT(entry->path, "%s/%s", folder, name);
        find_parent(scan, entry);
    }
}

void nodes_index(struct scan *scan)
{
    char seen[TEXT_SIZE] = "";

    DRIVER_FOREACH (driver) {
        const char *class = driver->class;

        if (class && !text_has_word(seen, class)) {
            text_append(seen, sizeof seen, " ", class);
            index_folder(scan, TEXT("/sys/class/%s", class), class, "");
        }
    }
}

static bool is_held_for(struct scan *scan, const struct class_device *entry,
                        const struct device *device)
{
    const char *pattern = device->driver->node_parent;
    struct device parent = { 0 };

    if (!pattern || !device->bound || !streq(entry->class, device->driver->class))
        return false;
    TEXT_FORMAT(parent.path, "%s", entry->parent);
    device_read_module(scan, &parent);
    return fnmatch(pattern, parent.module, 0) == 0 ||
           fnmatch(pattern, basename(entry->parent), 0) == 0;
}

void nodes_claim(struct scan *scan, struct device *device)
{
    const char *class = device->driver->class;
    char resolved[TEXT_SIZE] = "";

    if (!device->bus_id[0])
        root_resolve(scan->root, device->path, resolved);
    for (size_t i = 0; i < scan->n_class_devices; i++) {
        struct class_device *entry = &scan->class_devices[i];

        if (device->bus_id[0] ? streq(entry->bus_id, device->bus_id)
                              : streq(entry->parent, resolved) || is_held_for(scan, entry, device))
            TEXT_COPY(entry->owner, device->id);
    }

    /* A capture can have the device's own folder and no /sys/class. */
    if (class && !nodes_owned(scan, device, class))
        index_folder(scan, DEVICE_FILE(device, class), class, device->id);
    device->bound |= class && nodes_owned(scan, device, class);
}

const struct class_device *nodes_owned(const struct scan *scan, const struct device *device,
                                       const char *class)
{
    for (size_t i = 0; i < scan->n_class_devices; i++)
        if (streq(scan->class_devices[i].owner, device->id) &&
            streq(scan->class_devices[i].class, class))
            return &scan->class_devices[i];
    return NULL;
}

/* devtmpfs makes a node for root alone. udevd then gives it its group, and notes that it has. */
static bool udev_is_done(struct scan *scan, const char *entry)
{
    char number[32];

    return !entry || !root_exists(scan->root, "/run/udev/control") ||
           ROOT_READ_LINE(scan->root, TEXT("%s/dev", entry), number) < 0 ||
           root_exists(scan->root, TEXT("/run/udev/data/c%s", number));
}

bool nodes_need_set_up(struct scan *scan, struct device *device, const char *node,
                       const char *entry)
{
    bool ready = root_has_node(scan->root, node) && udev_is_done(scan, entry);

    if (ready)
        text_append(device->nodes, sizeof device->nodes, " ", node);
    else
        text_append(device->missing, sizeof device->missing, ", ", node);
    return ready;
}

bool nodes_need(struct scan *scan, struct device *device, const char *node)
{
    return nodes_need_set_up(scan, device, node, NULL);
}

bool nodes_need_class(struct scan *scan, struct device *device, const char *class)
{
    const struct class_device *entry = nodes_owned(scan, device, class);
    const char *folder = streq(class, "drm") ? "dri/" : streq(class, "accel") ? "accel/" : "";
    cleanup(freep) char *uevent = NULL;
    char name[96];

    if (!entry) {
        text_append(device->missing, sizeof device->missing, ", ",
                    TEXT("/dev/%s%s*", folder, class_prefix(class) ?: class));
        return false;
    }
    if (*folder || root_read_text(scan->root, TEXT("%s/uevent", entry->path), &uevent) < 0 ||
        !text_field(uevent, "DEVNAME", '=', name, sizeof name))
        TEXT_FORMAT(name, "%s%s", folder, entry->name);
    /* The kernel writes a slash as "!" in a device's name. */
    for (char *mark; (mark = strchr(name, '!'));)
        *mark = '/';
    return nodes_need_set_up(scan, device, TEXT("/dev/%s", startswith(name, "/dev/") ?: name),
                             entry->path);
}

/* These nodes have no link to their device. Drivers number them in the order that they bind. */
static bool find_by_pattern(struct scan *scan, const struct device *device, const char *patterns,
                            char node[TEXT_SIZE])
{
    char *cursor = TEXT("%s", patterns ?: "");

    for (const char *pattern; (pattern = text_next_word(&cursor));) {
        const char *name_pattern = basename(pattern);
        const char *folder = TEXT("%.*s", (int)(name_pattern - pattern - 1), pattern);
        const char *prefix = TEXT("%.*s", (int)strcspn(name_pattern, "[*"), name_pattern);
        cleanup(strv_clear) struct strv names = root_list(scan->root, folder, prefix);
        const char *by_place = NULL, *by_number = TEXT("%s%" PRId64, prefix, device->ordinal);
        size_t count = 0;

        STRV_FOREACH (name, &names)
            if (fnmatch(name_pattern, name, 0) == 0 && count++ == (size_t)device->ordinal)
                by_place = name;
        /* A container that was given only some nodes has them under the host's numbers. */
        const char *own =
            count >= device->siblings || !strchr(name_pattern, '[') ? by_place : by_number;
        if (strv_contains(&names, own))
            return text_format(node, TEXT_SIZE, "%s/%s", folder, own);
    }
    return false;
}

bool nodes_match_pattern(struct scan *scan, const struct device *device, const char *patterns)
{
    char node[TEXT_SIZE];

    return find_by_pattern(scan, device, patterns, node);
}

bool nodes_need_pattern(struct scan *scan, struct device *device, const char *patterns)
{
    int stem = (int)strcspn(patterns, "[* ");
    char node[TEXT_SIZE];

    if (find_by_pattern(scan, device, patterns, node))
        return nodes_need_set_up(scan, device, node, NULL);
    text_append(device->missing, sizeof device->missing, ", ",
                TEXT("%.*s%s", stem, patterns,
                     patterns[stem] == '[' ? TEXT("%" PRId64, device->ordinal) : ""));
    return false;
}

bool nodes_offer_drm(struct scan *scan, struct device *device)
{
    size_t missing_before = strlen(device->missing);
    bool offered = nodes_need_class(scan, device, "drm");

    device->missing[missing_before] = '\0';
    if (offered)
        text_append(device->apis, sizeof device->apis, " ", "drm");
    return offered;
}
