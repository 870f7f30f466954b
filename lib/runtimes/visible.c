#include "runtimes/visible.h"

#include <strings.h>

#include "device/pm.h"
#include "model/instances.h"
#include "model/reasons.h"
#include "util/number.h"

#define KFD_NODES "/sys/class/kfd/kfd/topology/nodes"

void visible_clear(struct visible *visible)
{
    free(visible->items);
    *visible = (struct visible){ 0 };
}

static int add(struct visible *visible, const struct visible_device *item)
{
    if (array_grow(&visible->items, visible->count, sizeof *item) < 0)
        return -ENOMEM;
    visible->items[visible->count++] = *item;
    return 0;
}

static size_t count_device(const struct visible *visible, json_object *device)
{
    size_t count = 0;

    for (size_t i = 0; i < visible->count; i++)
        count += visible->items[i].device == device;
    return count;
}

static bool shares_uuid(const struct visible *visible, const struct visible_device *item)
{
    for (size_t i = 0; item->uuid[0] && i < visible->count; i++)
        if (&visible->items[i] != item && streq(visible->items[i].uuid, item->uuid))
            return true;
    return false;
}

/* Also of a device that the caller's check has hidden, since the variables' indexes count it. */
static bool offers(json_object *device, const char *api)
{
    if (reason_is(device, REASON_HIDDEN_BY_VARIABLE))
        return accelerator_is_from(device, streq(api, "cuda") ? "nvidia" : "amd");
    return accelerator_is_usable(device) && accelerator_has_api(device, api);
}

static void read_nvidia_uuid(struct root *root, struct visible_device *item)
{
    const char *bus_id = doc_string(item->device, "bus_id");
    cleanup(freep) char *text = NULL;

    /* The file wakes a sleeping card. */
    if (item->uuid[0] || pm_is_suspended(root, TEXT("/sys/bus/pci/devices/%s", bus_id)) ||
        root_read_text(root, TEXT("/proc/driver/nvidia/gpus/%s/information", bus_id), &text) < 0)
        return;
    if (text_field(text, "GPU UUID", ':', item->uuid, sizeof item->uuid) && strchr(item->uuid, '?'))
        item->uuid[0] = '\0';
}

/* CUDA puts the fastest first by a rule that it does not publish. Size is our stand-in for it. */
static void put_fastest_first(struct visible *visible)
{
    struct visible_device *items = visible->items;

    if ((visible->order_is_guess = count_device(visible, NULL)))
        return;
    for (size_t i = 1; i < visible->count; i++) {
        struct visible_device item = items[i];
        int64_t units = doc_int(item.device, "compute_units");
        size_t at = i;

        visible->order_is_guess |= !doc_is(item.device, "name", doc_string(items->device, "name"));
        for (; at > 0 && doc_int(items[at - 1].device, "compute_units") < units; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* The device behind a KFD node. The low bits of the location number a card's partitions. */
static json_object *find_kfd_device(json_object *profile, const char *properties)
{
    char domain[32] = "0", location[32] = "0", minor[32] = "";
    int64_t segment = 0, address = 0;

    text_field(properties, "domain", ' ', domain, sizeof domain);
    text_field(properties, "location_id", ' ', location, sizeof location);
    text_field(properties, "drm_render_minor", ' ', minor, sizeof minor);
    parse_int(domain, &segment);
    parse_int(location, &address);

    const char *slot = TEXT("%04x:%02x:%02x.", (unsigned)segment, (unsigned)(address >> 8 & 0xff),
                            (unsigned)(address >> 3 & 0x1f));
    DOC_FOREACH (device, profile_devices(profile))
        if (accelerator_is_from(device, "amd") &&
            (startswith(doc_string(device, "bus_id"), slot) ||
             doc_lists(device, "nodes", TEXT("/dev/dri/renderD%s", minor))))
            return device;
    return NULL;
}

/* NULL if the caller's check has taken it away, and then ROCm does not count it either. */
static json_object *find_partition(const struct visible *visible, json_object *device,
                                   const char *node)
{
    DOC_FOREACH (instance, accelerator_instances(device))
        if (doc_lists(instance, "nodes", node) && !visible_find(visible, device, instance))
            return instance;
    return NULL;
}

/* ROCm counts in the kernel's order, which need not be that of the bus. */
static int list_kfd_nodes(struct root *root, json_object *profile, struct visible *visible)
{
    cleanup(strv_clear) struct strv names = root_list_numbered(root, KFD_NODES, "");

    STRV_FOREACH (name, &names) {
        cleanup(freep) char *text = NULL;
        struct visible_device item = { 0 };
        char id[32];

        if (root_read_text(root, TEXT(KFD_NODES "/%s/properties", name), &text) < 0)
            continue;
        item.device = find_kfd_device(profile, text);
        TEXT_FORMAT(item.node, "/dev/dri/renderD%" PRId64,
                    text_field_int(text, "drm_render_minor", ' '));
        item.instance = find_partition(visible, item.device, item.node);
        if (item.device ? !offers(item.device, "rocm") : !root_exists(root, item.node))
            continue;
        if (accelerator_instances(item.device) && !item.instance)
            continue;
        if (text_field(text, "unique_id", ' ', id, sizeof id) && !streq(id, "0"))
            TEXT_FORMAT(item.uuid, "GPU-%016llx", strtoull(id, NULL, 10));
        item.lacks_uuid = !item.uuid[0];
        if (add(visible, &item) < 0)
            return -ENOMEM;
    }

    return 0;
}

/* By a UUID that is none of those that we know. */
static bool could_be_named(const struct visible_device *item, const char *word)
{
    if (!startswith(word, "MIG-"))
        return startswith(word, "GPU-") && !item->uuid[0] && !item->lacks_uuid;
    /* Only NVML tells of MIG, and it has not answered for a card of unknown size. */
    return accelerator_is_from(item->device, "nvidia") && !accelerator_instances(item->device) &&
           (doc_bool(item->device, "mig_enabled") || !doc_get(item->device, "mem_bytes"));
}

/* By its own UUID, or as drivers before 470 name it: MIG-GPU-UUID/GPU_INSTANCE/COMPUTE_INSTANCE. */
static json_object *find_mig_instance(const struct visible_device *item, const char *word)
{
    const char *numbers = startswith(word, TEXT("MIG-%s/", item->uuid));

    DOC_FOREACH (instance, accelerator_instances(item->device))
        if (strcasecmp(doc_string(instance, "uuid"), word) == 0 ||
            (numbers && strtoll(numbers, NULL, 10) == doc_int(instance, "gpu_instance")))
            return instance;
    return NULL;
}

/* An exact match; or else the smallest device that the UUID could mean, which is safe for all. */
static bool find_by_uuid(const struct visible *all, const struct visible *taken, const char *word,
                         struct visible_device *ret_item)
{
    const struct visible_device *found = NULL;
    const char *uuid = startswith(word, "MIG-") ?: word;
    bool is_mig = uuid != word;
    size_t length = strcspn(uuid, "/"), matches = 0, candidates = 0;

    for (size_t i = 0; i < all->count; i++) {
        if ((length && strncasecmp(all->items[i].uuid, uuid, length) == 0) ||
            (is_mig && find_mig_instance(&all->items[i], word))) {
            found = &all->items[i];
            matches++;
        }
    }
    for (size_t i = 0; !matches && i < all->count; i++) {
        const struct visible_device *item = &all->items[i];

        if (!could_be_named(item, word))
            continue;
        candidates++;
        if (!count_device(taken, item->device) &&
            (!found || doc_int(item->device, "mem_bytes") < doc_int(found->device, "mem_bytes")))
            found = item;
    }
    if (!found || matches > 1)
        return false;
    *ret_item = *found;
    ret_item->is_guess = candidates > 1;
    ret_item->instance = is_mig ? find_mig_instance(found, word) : found->instance;
    if (is_mig || !matches)
        TEXT_COPY(ret_item->given_as, word);
    return true;
}

/* As in the runtimes, the first entry that names no device ends the list. */
static int narrow(struct visible *visible, const char *variable)
{
    cleanup(visible_clear) struct visible kept = { 0 };
    const char *value = secure_getenv(variable);
    cleanup(freep) char *copy = value ? strdup(value) : NULL;
    struct visible_device item;
    int64_t index;

    if (!copy)
        return value ? -ENOMEM : 0;
    for (char *word, *rest = copy; (word = strsep(&rest, ","));) {
        word = text_trim(word);
        if (parse_int(word, &index) == 0 && index >= 0 && (size_t)index < visible->count)
            item = visible->items[index];
        else if (!find_by_uuid(visible, &kept, word, &item))
            break;
        if (add(&kept, &item) < 0)
            return -ENOMEM;
    }

    /* UUIDs leave no doubt about the order. */
    visible->order_is_guess &= !strchr(value, '-');
    if (visible->count)
        text_append(visible->setting, sizeof visible->setting, " with ",
                    TEXT("%s=%.48s", variable, value));
    free(visible->items);
    visible->items = steal(kept.items);
    visible->count = kept.count;
    return 0;
}

static int narrow_cuda(struct root *root, struct visible *visible)
{
    bool names_uuids = strstr(secure_getenv("CUDA_VISIBLE_DEVICES") ?: "", "GPU-");

    for (size_t i = 0; root && names_uuids && i < visible->count; i++)
        read_nvidia_uuid(root, &visible->items[i]);
    return narrow(visible, "CUDA_VISIBLE_DEVICES");
}

/*
 * HIP chooses among what ROCR_VISIBLE_DEVICES has left, by the first of its own that is set. An
 * empty one counts as set, and hides all: clr's Flag::init() turns it into a space.
 */
static int narrow_rocm(struct visible *visible)
{
    /* Not GPU_DEVICE_ORDINAL, whatever AMD's manual says: only OpenCL reads that. */
    static const char *const variables[] = { "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES" };

    int r = narrow(visible, "ROCR_VISIBLE_DEVICES");
    FOREACH (variable, variables)
        if (r == 0 && secure_getenv(*variable))
            return narrow(visible, *variable);
    return r;
}

static bool is_listed(json_object *profile, const struct visible *visible, const char *node)
{
    DOC_FOREACH (device, profile_devices(profile))
        if (doc_lists(device, "nodes", node))
            return true;
    for (size_t i = 0; i < visible->count; i++)
        if (streq(visible->items[i].node, node))
            return true;
    return false;
}

/* A node's number need not follow the bus, so this takes the first that no known card has. */
static int add_unlisted(struct root *root, json_object *profile, struct visible *visible)
{
    cleanup(strv_clear) struct strv names = root_list_numbered(root, "/dev", "nvidia");
    struct visible_device item = { 0 };

    STRV_FOREACH (name, &names)
        if (!is_listed(profile, visible, TEXT_FORMAT(item.node, "/dev/%s", name)))
            return add(visible, &item);
    return 0;
}

/* Gaps in NVIDIA's numbers are cards that hwprobe.conf leaves out. CUDA still counts them. */
static int add_left_out(struct root *root, json_object *profile, json_object *device, int64_t *next,
                        struct visible *visible)
{
    int64_t index = MIN(doc_int(device, "index"), LIMIT_ACCELERATORS);
    int r = 0;

    if (!root || !accelerator_is_from(device, "nvidia") || !doc_get(device, "index"))
        return 0;
    for (; *next < index; ++*next)
        keep_error(&r, add_unlisted(root, profile, visible));
    *next = MAX(*next, index + 1);

    /* So it does one that refuses processes for now. */
    if (r < 0 || !reason_is(device, REASON_UNAVAILABLE) || doc_bool(device, "mig_enabled"))
        return r;

    struct visible_device item = { 0 };
    TEXT_COPY(item.node, json_object_get_string(doc_at(doc_get(device, "nodes"), 0)) ?: "");
    return add(visible, &item);
}

/*
 * CUDA never counts a card that the process cannot open, but makes a missing node if it can. It may
 * or may not count one that is failing or is left out.
 */
static bool may_shift_numbers(struct root *root, json_object *device)
{
    if (!text_has_word("nvidia dxgkrnl", doc_string(device, "driver")))
        return false;
    if (offers(device, "cuda"))
        return doc_is(device, "health", "failed") || doc_bool(device, "silent");
    if (reason_is(device, REASON_NODE_MISSING))
        return !root || root_exists(root, "/usr/bin/nvidia-modprobe");
    return !text_has_word("permission_denied blocked_by_cgroup", doc_string(device, "reason_code"));
}

static int list_by_bus(struct root *root, json_object *profile, const char *api,
                       struct visible *visible)
{
    bool cuda = streq(api, "cuda"), is_sure = true;
    int64_t next = 0;
    int r = 0;

    /* How CUDA counts beside MIG instances depends on the driver. */
    DOC_FOREACH (device, profile_devices(profile))
        is_sure &= !doc_bool(device, "mig_enabled");

    DOC_FOREACH (device, profile_devices(profile)) {
        struct visible_device item = { device };
        size_t before = visible->count;

        if (cuda)
            keep_error(&r, add_left_out(root, profile, device, &next, visible));
        is_sure &= visible->count == before && !may_shift_numbers(root, device);
        item.is_counted_for_sure = is_sure;
        TEXT_COPY(item.uuid, doc_string(device, "uuid"));
        if (!offers(device, api) || count_device(visible, device))
            continue;

        /* ROCm shows each partition, and CUDA shows a card by one of its instances. */
        for (size_t i = 0; i < (cuda ? 1 : MAX(doc_length(accelerator_instances(device)), 1));
             i++) {
            item.instance = cuda ? NULL : doc_at(accelerator_instances(device), i);
            keep_error(&r, add(visible, &item));
        }
    }
    return r;
}

int visible_list_counted(struct root *root, json_object *profile, const char *api,
                         struct visible *visible)
{
    bool cuda = streq(api, "cuda");
    int r = root && !cuda ? list_kfd_nodes(root, profile, visible) : 0;

    r = r ?: list_by_bus(root, profile, api, visible);
    for (size_t i = 0; i < visible->count; i++) {
        visible->items[i].position = i;
        visible->items[i].shares_uuid = !cuda && shares_uuid(visible, &visible->items[i]);
    }
    return r;
}

int visible_list(struct root *root, json_object *profile, const char *api, bool for_caller,
                 struct visible *visible)
{
    bool cuda = streq(api, "cuda");
    int r = visible_list_counted(root, profile, api, visible);

    if (cuda && !(for_caller && streq(secure_getenv("CUDA_DEVICE_ORDER"), "PCI_BUS_ID")))
        put_fastest_first(visible);
    if (r < 0 || !for_caller)
        return r;
    return cuda ? narrow_cuda(root, visible) : narrow_rocm(visible);
}

const struct visible_device *visible_find(const struct visible *visible, json_object *device,
                                          json_object *instance)
{
    for (size_t i = 0; visible && i < visible->count; i++) {
        const struct visible_device *item = &visible->items[i];

        if (item->device == device && (!instance || !item->instance || item->instance == instance))
            return item;
    }
    return NULL;
}

static const char *const apis[] = { "cuda", "rocm" };

int visibles_list(struct root *root, json_object *profile, bool for_caller, struct visibles *all)
{
    int r = 0;

    FOREACH (api, apis)
        r = r ?: visible_list(root, profile, *api, for_caller, &all->lists[api - apis]);
    return r;
}

bool visibles_are_narrowed(void)
{
    return secure_getenv("CUDA_VISIBLE_DEVICES") || secure_getenv("HIP_VISIBLE_DEVICES") ||
           secure_getenv("ROCR_VISIBLE_DEVICES");
}

void visibles_clear(struct visibles *all)
{
    FOREACH (list, all->lists)
        visible_clear(list);
}

const struct visible *visibles_for(const struct visibles *all, json_object *device)
{
    FOREACH (api, apis)
        if (offers(device, *api))
            return &all->lists[api - apis];
    return NULL;
}

const char *visibles_hiding(const struct visibles *all, json_object *device)
{
    const struct visible *list = visibles_for(all, device);

    return list && !visible_find(list, device, NULL) ? list->setting : NULL;
}
