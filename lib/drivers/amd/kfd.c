#include "drivers/amd/kfd.h"

#include <inttypes.h>

#include "device/drm_usage.h"
#include "device/nodes.h"
#include "model/instances.h"
#include "util/number.h"

#define KFD_FOLDER "/sys/class/kfd/kfd"
#define NODES_FOLDER KFD_FOLDER "/topology/nodes"

struct kfd_node {
    char number[16];
    char slot[16]; /* its PCI address without the function, or "" */
    char render[32], uuid[32];
    int64_t compute_units, gfx, memory;
};

/* The nodes that are GPUs, in the order that ROCm counts them. */
struct kfd_topology {
    bool hidden;
    size_t count;
    struct kfd_node nodes[];
};

static int64_t property(const char *text, const char *key)
{
    int64_t number = text_field_int(text, key, ' ');

    return number > 0 && number < 1024 * KIB * GIB ? number : 0;
}

static void parse_node(struct root *root, const char *number, const char *text,
                       struct kfd_node *node)
{
    int64_t per_unit = property(text, "simd_per_cu"), location = property(text, "location_id");
    cleanup(freep) char *bank = NULL;
    char unique[32];

    root_read_text(root, TEXT(NODES_FOLDER "/%s/mem_banks/0/properties", number), &bank);
    TEXT_COPY(node->number, number);
    TEXT_FORMAT(node->render, "renderD%" PRId64, property(text, "drm_render_minor"));
    node->compute_units = per_unit ? property(text, "simd_count") / per_unit : 0;
    node->gfx = property(text, "gfx_target_version") % 1000000;
    node->memory = property(bank, "size_in_bytes");
    if (text_field(text, "unique_id", ' ', unique, sizeof unique) && strtoull(unique, NULL, 10))
        TEXT_FORMAT(node->uuid, "GPU-%016llx", strtoull(unique, NULL, 10));

    /* The low three bits are the function ORed with the partition, so they are left off.
     * Hyper-V gives each GPU a domain of its own, in which its location is 0. */
    if (location || property(text, "domain"))
        TEXT_FORMAT(node->slot, "%04x:%02x:%02x.", (unsigned)property(text, "domain"),
                    (unsigned)(location >> 8 & 0xff), (unsigned)(location >> 3 & 0x1f));
}

/* The caller frees it. NULL without memory. */
static struct kfd_topology *read_topology(struct root *root)
{
    cleanup(strv_clear) struct strv numbers = root_list_numbered(root, NODES_FOLDER, "");
    struct kfd_topology *topology =
        calloc(1, sizeof *topology + numbers.count * sizeof *topology->nodes);

    if (!topology) {
        root_refuse(root, -ENOMEM, "out of memory");
        return NULL;
    }
    STRV_FOREACH (number, &numbers) {
        cleanup(freep) char *text = NULL;

        if (root_read_text(root, TEXT(NODES_FOLDER "/%s/properties", number), &text) < 0)
            topology->hidden = true;
        else if (property(text, "simd_count"))
            parse_node(root, number, text, &topology->nodes[topology->count++]);
    }
    return topology;
}

#define NODE_FOREACH(node, topology)                                                               \
    for (const struct kfd_node *(node) = (topology)->nodes;                                        \
         (node) < (topology)->nodes + (topology)->count; (node)++)

static bool is_node_of(const struct kfd_node *node, const char *bus_id, const char *render)
{
    return (node->slot[0] && startswith(bus_id, node->slot)) || streq(node->render, render);
}

/* Every member of the hive is listed, and one that is only reached through another has no
 * bandwidth. */
static int set_peers(struct scan *scan, struct device *device, const struct kfd_node *node)
{
    enum { XGMI = 11 };
    const char *folder = TEXT(NODES_FOLDER "/%s/io_links", node->number);
    cleanup(strv_clear) struct strv links = root_list_numbered(scan->root, folder, "");
    cleanup(doc_freep) json_object *counts = json_object_new_object();
    bool has_bandwidths = false;
    int r = 0;

    STRV_FOREACH (link, &links) {
        cleanup(freep) char *text = NULL;

        root_read_text(scan->root, TEXT("%s/%s/properties", folder, link), &text);

        const char *number = TEXT("%" PRId64, property(text, "node_to"));
        int64_t each = property(text, "min_bandwidth"), all = property(text, "max_bandwidth");
        NODE_FOREACH (other, (const struct kfd_topology *)scan->compute_topology) {
            if (!streq(other->number, number) || !other->slot[0] ||
                streq(other->slot, node->slot) || property(text, "type") != XGMI)
                continue;
            keep_error(&r, doc_set_int(counts, TEXT("pci-%s0", other->slot),
                                       !all   ? 0
                                       : each ? all / each
                                              : -1));
            has_bandwidths |= all > 0;
        }
    }
    r = r ?: device_set_peers(scan, device, counts);
    /* Older cards and kernels give none for any link. */
    if (!has_bandwidths)
        json_object_object_del(device->extras, "peer_links");
    return r;
}

static void identify(struct scan *scan, struct device *device, const struct kfd_node *node)
{
    const struct kfd_topology *topology = scan->compute_topology;

    /* It comes from firmware. One that two cards have tells neither apart, and ROCm refuses it. */
    TEXT_COPY(device->uuid, node->uuid);
    NODE_FOREACH (other, topology)
        if (streq(other->uuid, node->uuid) && !streq(other->slot, node->slot))
            device->uuid[0] = '\0';
    scan_check(scan, doc_set_int(device->extras, "index", node - topology->nodes)
                         ?: set_peers(scan, device, node));
}

/* Partitions may share their card's UUID, and then it names none of them. */
static int add_partition(struct device *device, const struct kfd_topology *topology,
                         const struct kfd_node *node, int64_t share)
{
    json_object *instance = instance_add(
        device->extras, device->id, (int64_t)doc_length(accelerator_instances(device->extras)));
    const char *uuid = node->uuid;

    NODE_FOREACH (other, topology)
        if (other != node && streq(other->uuid, node->uuid))
            uuid = "";
    int r = doc_set_int(instance, "mem_bytes", MIN(node->memory ?: share, device->mem_bytes));
    r = r ?: doc_set_known_string(instance, "uuid", uuid);
    r = r ?: doc_set_known_int(instance, "compute_units", node->compute_units);
    return r
               ?: doc_set(instance, "nodes",
                          doc_new_words(TEXT("/dev/dri/%s /dev/kfd", node->render)));
}

int kfd_add_partitions(struct scan *scan, struct device *device, const struct kfd_gpu *gpu)
{
    const struct kfd_topology *topology = scan->compute_topology;
    const struct class_device *render = nodes_owned(scan, device, "drm");

    if (!(device->is_partitioned = gpu->partitions > 1 || gpu->render[0]))
        return 0;

    int64_t share = device->mem_bytes / gpu->partitions;
    int r = doc_set_known_int(device->extras, "partition_mem_bytes",
                              MIN(gpu->memory ?: share, device->mem_bytes));
    NODE_FOREACH (node, topology)
        if (is_node_of(node, device->bus_id, render ? render->name : NULL))
            r = r ?: add_partition(device, topology, node, share);
    return r;
}

struct kfd_gpu kfd_probe(struct scan *scan, struct device *device)
{
    const struct kfd_topology *topology = scan->compute_topology =
        scan->compute_topology ?: read_topology(scan->root);
    const struct class_device *render = nodes_owned(scan, device, "drm");
    struct kfd_gpu sum = { .hidden = !topology || topology->hidden };

    if (!topology)
        return sum;
    NODE_FOREACH (node, topology) {
        if (!is_node_of(node, device->bus_id, render ? render->name : NULL))
            continue;
        if (!sum.partitions && topology->hidden && render && !streq(node->render, render->name))
            TEXT_COPY(sum.render, node->render);
        if (!sum.partitions++)
            identify(scan, device, node);
        sum.compute_units += node->compute_units;
        sum.gfx = node->gfx;
        sum.memory = MAX(sum.memory, node->memory);
    }
    return sum;
}

enum { MOST_PARTITIONS = 64 };

struct kfd_use {
    size_t count;
    struct {
        char gpu_id[32];
        int64_t size, used;
    } partitions[MOST_PARTITIONS];
};

static void find_partitions(const struct sampler *sampler, struct kfd_use *use)
{
    cleanup(freep) struct kfd_topology *topology = read_topology(sampler->root);
    char *nodes = TEXT("%s", sampler->device->nodes);
    const char *render = basename(text_next_word(&nodes) ?: "");

    if (!topology)
        return;
    NODE_FOREACH (node, topology)
        if (use->count < MOST_PARTITIONS && is_node_of(node, sampler->device->bus_id, render)) {
            ROOT_READ_LINE(sampler->root, TEXT(NODES_FOLDER "/%s/gpu_id", node->number),
                           use->partitions[use->count].gpu_id);
            use->partitions[use->count++].size = node->memory;
        }
}

/* `processes` may be NULL. The first `sorted` of them are DRM clients. */
static void read_process(const struct sampler *sampler, int64_t pid, struct kfd_use *use,
                         json_object *processes, size_t sorted)
{
    json_object *entry = NULL;
    int64_t bytes, sum = 0;

    for (size_t i = 0; i < use->count; i++) {
        /* A process has a file for every GPU, used or not. */
        if (root_read_int(
                sampler->root,
                TEXT(KFD_FOLDER "/proc/%" PRId64 "/vram_%s", pid, use->partitions[i].gpu_id),
                &bytes) < 0 ||
            bytes <= 0 || bytes > MOST_BYTES)
            continue;
        sum += bytes;
        use->partitions[i].used += bytes;
        entry = entry ?: processes ? processes_merge_entry(processes, sorted, pid) : NULL;
        if (entry && use->count > 1)
            process_add_instance(entry, (int64_t)i, bytes);
    }
    if (!entry)
        return;

    /* Its DRM client may tell of the same memory, and tells nothing of ROCm's work. */
    doc_set_int(entry, "mem_bytes", MAX(sum, doc_int(entry, "mem_bytes")));
    doc_set_bool(entry, "compute", true);
    if (!doc_int(entry, "busy_percent"))
        json_object_object_del(entry, "busy_percent");
}

static void set_partitions_use(struct sampler *sampler, const struct kfd_use *use)
{
    cleanup(doc_freep) json_object *holder = json_object_new_object();

    for (size_t i = 0; i < use->count; i++) {
        json_object *record = doc_append_record(holder, "instances");
        int64_t size = use->partitions[i].size ?: sampler->device->mem_bytes / (int64_t)use->count;
        int64_t used = MIN(use->partitions[i].used, size);

        doc_set_int(record, "index", (int64_t)i);
        doc_set_int(record, "mem_bytes", size);
        doc_set_int(record, "mem_used_bytes", used);
        doc_set_int(record, "mem_free_bytes", size - used);
    }
    sample_set_list(&sampler->sample, METRIC_INSTANCES,
                    json_object_get(accelerator_instances(holder)));
}

void kfd_sample(struct sampler *sampler)
{
    json_object *processes = sample_list(&sampler->sample, METRIC_PROCESSES);
    bool wants_partitions = sampler->device->is_partitioned && sampler->groups & GROUP_LOAD;
    size_t sorted = doc_length(processes);
    struct kfd_use use = { 0 };
    int64_t pid;

    if (!processes && !wants_partitions)
        return;

    cleanup(strv_clear) struct strv pids =
        root_list_numbered(sampler->root, KFD_FOLDER "/proc", "");
    if (pids.count || wants_partitions)
        find_partitions(sampler, &use);
    STRV_FOREACH (name, &pids)
        if (parse_int(name, &pid) == 0)
            read_process(sampler, pid, &use, processes, sorted);
    if (wants_partitions && root_exists(sampler->root, KFD_FOLDER "/proc"))
        set_partitions_use(sampler, &use);
}
