#include "runtimes/variables.h"

#include "model/classify.h"
#include "model/instances.h"
#include "runtimes/environment.h"

static int add(struct variables *variables, const char *setting, const char *why)
{
    if (why)
        text_append(variables->why, sizeof variables->why, "; ", why);
    return strv_add(&variables->settings, setting);
}

/* With unlike cards the index is a guess at CUDA's order. This makes the guess true. */
static int pin_cuda_order(const struct visible *list, struct variables *variables)
{
    char order[TEXT_SIZE] = "";

    /* Indexes that the caller was given could come to mean other cards. */
    if (!list->order_is_guess || list->setting[0])
        return 0;
    for (size_t i = 0; i < list->count; i++)
        text_append(order, sizeof order, ",", TEXT("%zu", list->items[i].position));
    return add(variables, "CUDA_DEVICE_ORDER=PCI_BUS_ID",
               "the cards differ, and CUDA's own order is not published")
               ?: add(variables, TEXT("CUDA_VISIBLE_DEVICES=%s", order), NULL);
}

/* An override hits every GPU, and a build that lacks code for one of them fails on all. */
static int hide_unlike_rocm(const struct visible *list, bool must, struct variables *variables)
{
    const struct visible_device *chosen = &list->items[variables->index];
    char kept[TEXT_SIZE], counted[TEXT_SIZE] = "0";
    size_t count = 1;

    TEXT_FORMAT(kept, "%zu", chosen->position);
    for (const struct visible_device *item = list->items; item < list->items + list->count; item++)
        if (item != chosen &&
            doc_is(item->device, "target", doc_string(chosen->device, "target"))) {
            text_append(kept, sizeof kept, ",", TEXT("%zu", item->position));
            text_append(counted, sizeof counted, ",", TEXT("%zu", count++));
        }
    if (count == list->count || (variables->index && !must) ||
        !*doc_string(chosen->device, "target"))
        return 0;

    variables->index = 0;
    /* HIP's own variable counts within what is left. Ray wants it set, and equal to CUDA's. */
    int r = add(variables, TEXT("ROCR_VISIBLE_DEVICES=%s", kept),
                "the AMD GPUs of other targets are hidden");
    r = r ?: add(variables, TEXT("HIP_VISIBLE_DEVICES=%s", counted), NULL);
    if (r == 0 && strstr(list->setting, "CUDA_"))
        r = add(variables, TEXT("CUDA_VISIBLE_DEVICES=%s", counted), NULL);
    return r;
}

/*
 * Vulkan's own order cannot be known from files, but Mesa's layer selects by PCI id, or among
 * cards of one model by their place. A "!" hides the rest.
 */
static int select_vulkan(json_object *profile, json_object *device, struct variables *variables)
{
    const char *id = doc_string(device, "pci_id");
    bool has_other = false, has_twin = false;

    DOC_FOREACH (other, profile_devices(profile))
        if (*id && !streq(record_id(other), part_card_id(device)) && accelerator_is_gpu(other) &&
            accelerator_is_usable(other)) {
            has_other = true;
            has_twin |= doc_is(other, "pci_id", id);
        }
    if (has_twin && doc_get(device, "bus_id"))
        return add(variables, TEXT("%s!", ENVIRONMENT_DRI_PRIME(device)),
                   "Vulkan may show another GPU of the same model too");
    return has_other ? add(variables, TEXT("MESA_VK_DEVICE_SELECT=%s!", id),
                           "Vulkan may show other GPUs too")
                     : 0;
}

/* Where no variable is known to number a vendor's devices, they go by the bus. */
static size_t count_before(json_object *profile, json_object *device)
{
    bool passed = false;
    size_t index = 0;

    DOC_FOREACH (other, profile_devices(profile)) {
        passed |= streq(record_id(other), record_id(device));
        if (accelerator_is_usable(other) &&
            accelerator_is_from(other, doc_string(device, "vendor")))
            index += !passed && accelerator_is_kind(other, doc_string(device, "kind"));
    }
    return index;
}

/* Of all that `run` would set, what selects the devices for computing. */
static int show_only(json_object *chosen, const char *why, struct variables *variables)
{
    cleanup(strv_clear) struct strv all = { 0 };
    int r = environment_for(chosen, &all);

    variables->index = 0;
    STRV_FOREACH (setting, &all)
        if (strstr(setting, "_VISIBLE_DEVICES=") || strstr(setting, "DEVICE_ORDER=") ||
            startswith(setting, "ZE_"))
            keep_error(&r, add(variables, setting, steal(why)));
    return r;
}

/* Given a card in MIG mode CUDA takes its first instance, and before driver 570 nothing besides. */
static bool leaves_mig_to_chance(const struct visible *list, const struct visible_device *item)
{
    for (size_t i = 0; i < list->count; i++)
        if (doc_bool(list->items[i].device, "mig_enabled"))
            return list->count > 1 || (accelerator_instances(item->device) && !item->instance);
    return false;
}

int variables_add_needed(json_object *device, const struct plan *plan, struct variables *variables)
{
    int r = plan->variable ? add(variables, plan->variable, plan->variable_why) : 0;

    if (r < 0 || !plan->override)
        return r;
    return add(
        variables, TEXT("HSA_OVERRIDE_GFX_VERSION=%s", plan->override),
        TEXT("%s has to pass for a sibling that ROCm has code for, which AMD does not support",
             doc_string(device, "target")));
}

int variables_make(json_object *profile, json_object *chosen, const struct plan *plan,
                   const struct visible *list, const struct visible_device *item,
                   struct variables *variables)
{
    json_object *device = doc_at(chosen, 0);
    bool is_vulkan = streq(plan->backend, "vulkan");
    int r = variables_add_needed(device, plan, variables);

    variables->index = doc_get(device, "runtime_index") ? (size_t)doc_int(device, "runtime_index")
                                                        : count_before(profile, device);
    if (r < 0)
        return r;
    if (doc_length(chosen) > 1)
        return show_only(chosen, "only the devices of the split are shown, in its order",
                         variables);
    if (item && leaves_mig_to_chance(list, item))
        return show_only(chosen, "where MIG is on, only a UUID chooses the device", variables);
    if (item && accelerator_has_api(device, "cuda"))
        r = pin_cuda_order(list, variables);
    else if (item && (plan->torch_type || streq(plan->backend, "rocm")))
        r = hide_unlike_rocm(list, plan->override, variables);
    return r == 0 && is_vulkan ? select_vulkan(profile, device, variables) : r;
}
