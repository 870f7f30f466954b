#include "drivers/amd/kfd.h"

#include <inttypes.h>

#include "device/nodes.h"
#include "util/number.h"

#define KFD_FOLDER "/sys/class/kfd/kfd/topology/nodes"

static int64_t property(const char *text, const char *key)
{
    char value[32];
    int64_t number = 0;

    if (text_field(text, key, ' ', value, sizeof value))
        parse_int(value, &number);
    return number > 0 && number < 1024 * KIB * GIB ? number : 0;
}

static int read_node(struct scan *scan, const char *name, json_object *nodes)
{
    cleanup(freep) char *text = NULL, *bank = NULL;
    char unique[32];

    if (root_read_text(scan->root, TEXT(KFD_FOLDER "/%s/properties", name), &text) < 0)
        return doc_set_bool(scan->notes, "kfd_hidden", true);
    if (!property(text, "simd_count"))
        return 0;
    root_read_text(scan->root, TEXT(KFD_FOLDER "/%s/mem_banks/0/properties", name), &bank);

    int64_t per_unit = property(text, "simd_per_cu"), location = property(text, "location_id");
    json_object *node = json_object_new_object();
    int r =
        doc_set_string(node, "render", TEXT("renderD%" PRId64, property(text, "drm_render_minor")));
    keep_error(&r,
               doc_set_int(node, "units", per_unit ? property(text, "simd_count") / per_unit : 0));
    keep_error(&r, doc_set_int(node, "gfx", property(text, "gfx_target_version") % 1000000));
    keep_error(&r, doc_set_int(node, "memory", property(bank, "size_in_bytes")));
    keep_error(&r, doc_set_string(node, "number", name));
    if (text_field(text, "unique_id", ' ', unique, sizeof unique) && strtoull(unique, NULL, 10))
        keep_error(&r,
                   doc_set_string(node, "uuid", TEXT("GPU-%016llx", strtoull(unique, NULL, 10))));
    /* The low three bits are the function ORed with the partition, so they are left off. */
    if (location)
        keep_error(&r, doc_set_string(node, "slot",
                                      TEXT("%04x:%02x:%02x.", (unsigned)property(text, "domain"),
                                           (unsigned)(location >> 8 & 0xff),
                                           (unsigned)(location >> 3 & 0x1f))));
    return keep_error(&r, doc_append(nodes, node));
}

static json_object *read_topology_once(struct scan *scan)
{
    if (!doc_get(scan->notes, "kfd")) {
        cleanup(strv_clear) struct strv names = root_list_numbered(scan->root, KFD_FOLDER, "");

        scan_check(scan, doc_set(scan->notes, "kfd", json_object_new_array()));
        STRV_FOREACH (name, &names)
            scan_check(scan, read_node(scan, name, doc_get(scan->notes, "kfd")));
    }
    return doc_get(scan->notes, "kfd");
}

struct kfd_gpu kfd_find(struct scan *scan, const struct device *device)
{
    const struct class_device *render = nodes_owned(scan, device, "drm");
    struct kfd_gpu sum = { 0 };

    DOC_FOREACH (node, read_topology_once(scan)) {
        const char *slot = doc_string(node, "slot");

        if (!(*slot && startswith(device->bus_id, slot)) &&
            !(render && doc_is(node, "render", render->name)))
            continue;
        if (!sum.partitions++) {
            sum.index = (int64_t)node_index;
            sum.node = node;
        }
        sum.compute_units += doc_int(node, "units");
        sum.gfx = doc_int(node, "gfx");
        sum.memory = MAX(sum.memory, doc_int(node, "memory"));
    }
    sum.hidden = doc_bool(scan->notes, "kfd_hidden");
    return sum;
}

static int add_peers(struct scan *scan, const char *links, struct strv *ids)
{
    enum { XGMI = 11 };
    cleanup(strv_clear) struct strv names = root_list_numbered(scan->root, links, "");
    int r = 0;

    STRV_FOREACH (name, &names) {
        cleanup(freep) char *text = NULL;

        root_read_text(scan->root, TEXT("%s/%s/properties", links, name), &text);
        json_object *other = doc_find(read_topology_once(scan), "number",
                                      TEXT("%" PRId64, property(text, "node_to")));
        if (property(text, "type") == XGMI && doc_get(other, "slot"))
            keep_error(&r, strv_add(ids, TEXT("pci-%s0", doc_string(other, "slot"))));
    }
    return r;
}

/* It comes from firmware. One that two cards have tells neither apart, and ROCm refuses it. */
static const char *own_uuid(struct scan *scan, json_object *node)
{
    const char *uuid = doc_string(node, "uuid");

    DOC_FOREACH (other, *uuid ? read_topology_once(scan) : NULL)
        if (doc_is(other, "uuid", uuid) &&
            !streq(doc_string(other, "slot"), doc_string(node, "slot")))
            return "";
    return uuid;
}

void kfd_identify(struct scan *scan, struct device *device, const struct kfd_gpu *kfd)
{
    cleanup(strv_clear) struct strv peers = { 0 };

    if (!kfd->node)
        return;

    int r = doc_set_int(device->extras, "index", kfd->index);
    keep_error(&r, doc_set_known_string(device->extras, "uuid", own_uuid(scan, kfd->node)));
    keep_error(&r, add_peers(scan, TEXT(KFD_FOLDER "/%s/io_links", doc_string(kfd->node, "number")),
                             &peers));
    scan_check(scan, keep_error(&r, device_set_peers(scan, device, &peers)));
}
