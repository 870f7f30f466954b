#include "runtimes/visible_names.h"

#include "model/instances.h"
#include "runtimes/oneapi.h"
#include "runtimes/visible.h"

enum { LONGEST_LIST = 5 * LIMIT_ACCELERATORS };

struct naming {
    struct root *root;
    json_object *devices;
    bool for_caller;
    const struct visibles *lists;
};

struct runtime {
    const char *vendor, *api;
    int (*name)(const struct naming *naming, const struct runtime *runtime, json_object *device);
    const char *hiding; /* words: the settings that leave it no device */
    const char *mask;   /* its variable, if that is a plain list of numbers */
    bool has_hook;      /* its driver sets the variables */
};

static bool serves(const struct runtime *runtime, json_object *device)
{
    return accelerator_is_from(device, runtime->vendor) &&
           accelerator_has_api(device, runtime->api);
}

static int add_name(json_object *device, const char *name)
{
    return doc_append_to(device, "runtime_names", doc_new_string(name));
}

/* Some programs take nothing but an index, so a UUID is for where the index is in doubt. */
static const char *cuda_name(const struct visible_device *item, json_object *instance)
{
    if (startswith(item->given_as, "MIG-") || (item->given_as[0] && !instance))
        return item->given_as;
    if (instance)
        return doc_string(instance, "uuid");
    return item->uuid[0] && !item->is_counted_for_sure ? item->uuid : NULL;
}

/* Partitions may share a UUID, as may two cards, and ROCR takes none that is ambiguous. */
static const char *rocm_name(const struct visible_device *item)
{
    return item->uuid[0] && !item->instance && !item->shares_uuid ? item->uuid : NULL;
}

static int name_from_list(const struct visible *list, bool cuda, json_object *device,
                          json_object *instance)
{
    const struct visible_device *item = visible_find(list, device, instance);
    json_object *named = instance ?: device;

    if (!item)
        return doc_set_known_string(named, "hidden_by", list->setting);

    const char *name = cuda ? cuda_name(item, instance) : rocm_name(item);
    int r = add_name(named, name ?: TEXT("%zu", item->position));

    /* Given a card, CUDA takes its first instance. */
    if (r < 0 || (!item->instance && instance != doc_at(accelerator_instances(device), 0)))
        return r;
    return doc_set_int(named, "runtime_index", item - list->items);
}

static int name_listed(const struct naming *naming, const struct runtime *runtime,
                       json_object *device)
{
    const struct visible *list = visibles_for(naming->lists, device);
    bool cuda = streq(runtime->api, "cuda");
    int r = 0;

    if (!list)
        return 0;
    if (!accelerator_instances(device))
        return name_from_list(list, cuda, device, NULL);
    DOC_FOREACH (instance, accelerator_instances(device))
        keep_error(&r, name_from_list(list, cuda, device, instance));
    return r;
}

/* Names the device `number` if the caller's mask has `old_number`. A tile, as in 0.1, stays one. */
static int name_within_mask(const struct naming *naming, const struct runtime *runtime,
                            json_object *device, int64_t old_number, int64_t number)
{
    const char *mask = naming->for_caller ? secure_getenv(runtime->mask) : NULL;
    int r = 0;

    /* Level Zero takes "" and "default" for no mask, and containers are started with "all". */
    if (!mask || !strpbrk(mask, "0123456789"))
        return add_name(device, TEXT("%lld", (long long)number))
                   ?: doc_set_int(device, "runtime_index", old_number);

    cleanup(freep) char *copy = strdup(mask);
    if (!copy)
        return -ENOMEM;
    int64_t lower = 0;
    for (char *word, *tile, *rest = copy; (word = strsep(&rest, ","));) {
        int64_t listed = strtoll(word, &tile, 10);

        lower += tile != word && listed < old_number;
        if (tile != word && listed == old_number)
            keep_error(&r, add_name(device,
                                    TEXT("%lld%.8s", (long long)number, *tile == '.' ? tile : "")));
    }
    if (r < 0 || doc_get(device, "runtime_names"))
        return r ?: doc_set_int(device, "runtime_index", lower);
    return doc_set_string(device, "hidden_by", TEXT("%s=%.48s", runtime->mask, mask));
}

/* Level Zero counts what it can open: cards first, unless told to go by the bus, as we tell it. */
static int name_level_zero(const struct naming *naming, const struct runtime *runtime,
                           json_object *device)
{
    bool passed = false, integrated = accelerator_is_kind(device, "gpu_integrated");
    int64_t by_bus = doc_int(device, "index"), cards_first = 0;

    DOC_FOREACH (other, naming->devices) {
        passed |= other == device;
        if (serves(runtime, other))
            cards_first +=
                accelerator_is_kind(other, "gpu_integrated") == integrated ? !passed : integrated;
        else if (!passed && text_has_word("i915 xe", doc_string(other, "driver")))
            by_bus--;
    }
    by_bus = MAX(by_bus, 0);

    bool is_by_bus = streq(secure_getenv("ZE_ENABLE_PCI_ID_DEVICE_ORDER"), "1");
    return name_within_mask(naming, runtime, device, is_by_bus ? by_bus : cards_first, by_bus);
}

/* CANN numbers from 0 the nodes that a container was given. */
static int name_ascend(const struct naming *naming, const struct runtime *runtime,
                       json_object *device)
{
    int64_t number = 0;

    if (!naming->root)
        return 0;

    cleanup(strv_clear) struct strv nodes = root_list_numbered(naming->root, "/dev", "davinci");
    STRV_FOREACH (node, &nodes) {
        if (doc_lists(device, "nodes", TEXT("/dev/%s", node)))
            return name_within_mask(naming, runtime, device, number, number);
        number++;
    }
    return 0;
}

/* A module is a place on the board, the same in any container. Older drivers do not tell it. */
static int name_gaudi(const struct naming *naming, const struct runtime *runtime,
                      json_object *device)
{
    const char *path = TEXT("/sys/bus/pci/devices/%s/module_id", doc_string(device, "bus_id"));
    int64_t module;

    if (!naming->root || root_read_int(naming->root, path, &module) < 0)
        return 0;
    return name_within_mask(naming, runtime, device, module, module);
}

static const struct runtime runtimes[] = {
    { "nvidia", "cuda", name_listed, "CUDA_VISIBLE_DEVICES=", .has_hook = true },
    { "amd", "rocm", name_listed, "ROCR_VISIBLE_DEVICES=", .has_hook = true },
    /* An empty mask shows all, whereas a number that no device has is passed over. */
    { "intel", "drm", name_level_zero, "ZE_AFFINITY_MASK=9999", "ZE_AFFINITY_MASK", true },
    { "huawei", "cann", name_ascend, "", "ASCEND_RT_VISIBLE_DEVICES" },
    { "intel", "accel", name_gaudi, "", "HABANA_VISIBLE_MODULES" },
};

/* SYCL chooses among what Level Zero's mask has left, and numbers that anew. */
static int follow_oneapi(const struct naming *naming, json_object *device)
{
    int64_t index = doc_int(device, "runtime_index"), lower = 0;

    if (!naming->for_caller || !accelerator_is_from(device, "intel") ||
        !accelerator_has_api(device, "drm") || !doc_get(device, "runtime_index"))
        return 0;
    for (int64_t other = 0; other < index; other++)
        lower += oneapi_selects(other);
    if (oneapi_selects(index))
        return doc_set_int(device, "runtime_index", lower);
    json_object_object_del(device, "runtime_index");
    return doc_set_string(device, "hidden_by",
                          TEXT(ONEAPI_VARIABLE "=%.48s", secure_getenv(ONEAPI_VARIABLE)));
}

int visible_names_add(struct root *root, json_object *profile, bool for_caller,
                      struct visibles *lists)
{
    const struct naming naming = { root, profile_devices(profile), for_caller, lists };
    int r = visibles_list(root, profile, for_caller, lists);

    DOC_FOREACH (device, naming.devices) {
        r = r ?: doc_set_known_string(device, "hidden_by", visibles_hiding(lists, device));
        FOREACH (runtime, runtimes)
            if (r == 0 && serves(runtime, device))
                r = runtime->name(&naming, runtime, device);
        r = r ?: follow_oneapi(&naming, device);
    }
    return r;
}

static const char *value_of(const struct strv *variables, const char *name)
{
    const char *prefix = TEXT("%s=", name);

    STRV_FOREACH (variable, variables)
        if (startswith(variable, prefix))
            return variable + strlen(prefix);
    return NULL;
}

/* HIP's variable overrides CUDA's, but vLLM refuses two that differ. OpenCL reads the other. */
static int follow_hip(struct strv *variables)
{
    static const char *const names[] = { "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL" };
    const char *list = value_of(variables, "HIP_VISIBLE_DEVICES");
    char setting[LONGEST_LIST + 64];
    int r = 0;

    FOREACH (name, names)
        if (list && secure_getenv(*name) && !value_of(variables, *name))
            keep_error(&r, strv_add(variables, TEXT_FORMAT(setting, "%s=%s", *name, list)));
    return r;
}

/* In rising order, or CANN finds no device. */
static int add_mask(const struct runtime *runtime, json_object *chosen, struct strv *variables)
{
    cleanup(strv_clear) struct strv numbers = { 0 };
    char list[LONGEST_LIST] = "", setting[sizeof list + 64];
    int r = 0;

    DOC_FOREACH (device, chosen)
        DOC_FOREACH (name, serves(runtime, device) ? doc_get(device, "runtime_names") : NULL)
            keep_error(&r, strv_add(&numbers, json_object_get_string(name)));
    strv_sort_numbered(&numbers);
    STRV_FOREACH (number, &numbers)
        text_append(list, sizeof list, ",", number);
    if (r < 0 || !numbers.count)
        return r;
    return strv_add(variables, TEXT_FORMAT(setting, "%s=%s", runtime->mask, list));
}

/* Also those that are hidden already: the variable that hides them may be about to change. */
static bool has_any(const struct runtime *runtime, json_object *devices)
{
    DOC_FOREACH (device, devices)
        if (serves(runtime, device) ||
            (doc_get(device, "hidden_by") && accelerator_is_from(device, runtime->vendor)))
            return true;
    return false;
}

unsigned visible_names_runtimes(json_object *devices)
{
    unsigned set = 0;

    FOREACH (runtime, runtimes)
        set |= (unsigned)has_any(runtime, devices) << (runtime - runtimes);
    return set;
}

int visible_names_hide_others(unsigned present, json_object *chosen, struct strv *variables)
{
    unsigned others = present & ~visible_names_runtimes(chosen);
    bool hip_obeys_cuda = false;
    int r = 0;

    DOC_FOREACH (device, chosen)
        hip_obeys_cuda |=
            accelerator_has_api(device, "rocm") && !value_of(variables, "HIP_VISIBLE_DEVICES");
    FOREACH (runtime, runtimes)
        if (others >> (runtime - runtimes) & 1 && !(hip_obeys_cuda && streq(runtime->api, "cuda")))
            keep_error(&r, strv_add_words(variables, runtime->hiding));

    /* With no GPU left to choose from HIP's variable is moot, but Ray wants it to equal CUDA's. */
    char setting[LONGEST_LIST * 10];
    if (r == 0 && streq(value_of(variables, "ROCR_VISIBLE_DEVICES"), ""))
        r = strv_add(variables, TEXT_FORMAT(setting, "HIP_VISIBLE_DEVICES=%s",
                                            value_of(variables, "CUDA_VISIBLE_DEVICES") ?: ""));
    return r;
}

int visible_names_confine(json_object *profile, json_object *chosen, struct strv *variables)
{
    int r = visible_names_hide_others(visible_names_runtimes(profile_devices(profile)), chosen,
                                      variables);

    FOREACH (runtime, runtimes)
        if (!runtime->has_hook)
            keep_error(&r, add_mask(runtime, chosen, variables));

    /* Its numbers would count again within the new mask. */
    const char *mask = value_of(variables, "ZE_AFFINITY_MASK");
    if (r == 0 && mask && oneapi_has_numbers())
        r = strv_add(variables, ONEAPI_VARIABLE "=level_zero:*");
    return r ?: follow_hip(variables);
}
