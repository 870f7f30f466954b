#include "runtimes/variables.h"

#include "model/classify.h"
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
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].is_part)
            return 0;
        text_append(order, sizeof order, ",", TEXT("%zu", list->items[i].position));
    }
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
    /* HIP's own variable counts within what is left. */
    return add(variables, TEXT("ROCR_VISIBLE_DEVICES=%s", kept),
               "the AMD GPUs of other targets are hidden")
               ?: (list->setting[0] ? add(variables, TEXT("HIP_VISIBLE_DEVICES=%s", counted), NULL)
                                    : 0);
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
        if (*id && other != device && accelerator_is_gpu(other) && accelerator_is_usable(other)) {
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

/* Level Zero counts cards before integrated GPUs, and otherwise all go by the bus. */
static size_t count_before(json_object *profile, json_object *device)
{
    bool passed = false, integrated = accelerator_is_kind(device, "gpu_integrated");
    size_t index = 0;

    DOC_FOREACH (other, profile_devices(profile)) {
        passed |= other == device;
        if (accelerator_is_usable(other) &&
            accelerator_is_from(other, doc_string(device, "vendor")))
            index += accelerator_is_kind(other, doc_string(device, "kind"))
                         ? !passed
                         : integrated && accelerator_is_kind(other, "gpu_discrete");
    }
    return index;
}

int variables_make(json_object *profile, json_object *device, const struct plan *plan,
                   const struct visible *list, struct variables *variables)
{
    int r = plan->variable ? add(variables, plan->variable, plan->variable_why) : 0;

    variables->index = list ? visible_index(list, device) : count_before(profile, device);
    if (r == 0 && plan->override)
        r = add(variables, TEXT("HSA_OVERRIDE_GFX_VERSION=%s", plan->override),
                TEXT("%s has to pass for a sibling that ROCm has code for, which AMD does not "
                     "support",
                     doc_string(device, "target")));
    if (r == 0 && list && accelerator_has_api(device, "cuda"))
        r = pin_cuda_order(list, variables);
    else if (r == 0 && list && (plan->torch_type || streq(plan->backend, "rocm")))
        r = hide_unlike_rocm(list, plan->override, variables);
    if (r == 0 && streq(plan->backend, "vulkan"))
        r = select_vulkan(profile, device, variables);
    return r;
}
