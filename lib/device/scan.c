#include "device/scan.h"

void scan_clear(struct scan *scan)
{
    devices_clear(&scan->devices);
    free(scan->class_devices);
    strv_clear(&scan->tried_names);
    strv_clear(&scan->network_functions);
    free(scan->compute_topology);
    free(scan->runtime_targets);
}

void scan_check(struct scan *scan, int r)
{
    if (r == -ENOMEM)
        root_refuse(scan->root, r, "out of memory");
}

struct device *scan_add(struct scan *scan, const struct driver *driver, const char *source,
                        const char *id, const char *path)
{
    char safe_id[sizeof((struct device *)0)->id];

    if (scan->devices.count >= LIMIT_ACCELERATORS) {
        root_refuse(scan->root, -E2BIG,
                    TEXT("the machine goes past the limit of %d accelerators", LIMIT_ACCELERATORS));
        return NULL;
    }

    /* A tree made by hand can show one device twice, and events tell devices apart by id. */
    TEXT_COPY(safe_id, id);
    if (devices_find(&scan->devices, safe_id))
        return NULL;

    struct device *device = devices_add(&scan->devices, safe_id);
    if (!device || !(device->extras = json_object_new_object()))
        scan_check(scan, -ENOMEM);
    if (!device)
        return NULL;

    device->driver = driver;
    device->dtypes = driver->dtypes;
    device->numa_node = -1;
    TEXT_COPY(device->kind, driver->kind);
    TEXT_COPY(device->vendor, driver->vendor);
    TEXT_COPY(device->source, source);
    TEXT_FORMAT(device->path, "%s", path);
    return device;
}

bool scan_ignores(struct scan *scan, const char *const *names)
{
    const struct strv *patterns = &scan->config->ignore_devices;
    bool ignored = false;

    for (; patterns->count && *names; names++) {
        ignored |= config_matches(patterns, *names);
        strv_add(&scan->tried_names, *names);
    }
    return ignored;
}

json_object *scan_previous(const struct scan *scan, const struct device *device)
{
    json_object *before = doc_get(scan->previous, device->id);

    return doc_is(before, "pci_id", device->pci_id) ? before : NULL;
}

json_object *scan_previous_if_unread(const struct scan *scan, const struct device *device)
{
    bool is_unread =
        device->pm.suspended || device->left_idle || device->reason == REASON_NOT_RESPONDING;

    return is_unread ? scan_previous(scan, device) : NULL;
}

void device_read_module(struct scan *scan, struct device *device)
{
    cleanup(freep) char *uevent = NULL;
    char target[TEXT_SIZE];

    /* Captures and hand-made trees have a plain folder for the link, or only the uevent file. */
    int r = root_read_link(scan->root, DEVICE_FILE(device, "driver"), target);
    if (r == 0)
        TEXT_COPY(device->module, basename(target));
    else if (root_read_text(scan->root, DEVICE_FILE(device, "uevent"), &uevent) == 0)
        text_field(uevent, "DRIVER", '=', device->module, sizeof device->module);
    device->bound |= r == -EINVAL || device->module[0];
}

int device_set_peers(struct scan *scan, struct device *device, json_object *links)
{
    cleanup(doc_freep) json_object *counts = json_object_new_object();
    cleanup(strv_clear) struct strv listed = { 0 };
    int r = links && counts ? 0 : -ENOMEM;

    SCAN_FOREACH (peer, scan)
        if (peer != device && doc_get(links, peer->id))
            keep_error(&r, strv_add(&listed, peer->id));
    strv_sort_unique(&listed);
    STRV_FOREACH (id, &listed)
        if (doc_int(links, id) >= 0)
            keep_error(&r, doc_set_int(counts, id, doc_int(links, id)));
    if (r == 0 && json_object_object_length(counts))
        r = doc_set(device->extras, "peer_links", steal(counts));
    return r < 0 || !listed.count ? r : doc_set(device->extras, "peers", doc_new_strings(&listed));
}

void device_apply_loss(struct device *device, const struct source *source)
{
    if (!source_reports_loss(source))
        return;
    device->ready = false;
    device_set_cause(device, REASON_NOT_RESPONDING, source->cause, "%s", source->explanation);
}

void device_test_loss(struct device *device, enum cause cause, int is_lost, const char *seen)
{
    struct source *kernel = &device->kernel;
    struct outcome outcome = { is_lost ? STATUS_LOST : STATUS_OK, GROUP_FACTS, .cause = cause,
                               DEVICE_STOPPED(device, seen) };

    if (is_lost >= 0 && (!kernel->cause || kernel->cause == cause))
        source_update(kernel, &outcome, 0, 0);
    if (kernel->cause == cause)
        device_apply_loss(device, kernel);
}
