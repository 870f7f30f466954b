/* What PyTorch calls the chosen device, or why there is none. */
#include "client/advice/advising.h"
#include "model/classify.h"
#include "model/instances.h"

static int set_device(struct advising *advising, const char *name, const char *why)
{
    static const char *const fits[] = { "whole", "busy", "split", "offload", "cpu", "none" };
    json_object *advice = advising->advice, *device = advising->device;
    int r = doc_set_string(advice, "device", name)
                ?: doc_set_string(advice, "device_why", why)
                ?: doc_set_known_string(advice, "device_id", record_id(device))
                ?: doc_set_known_string(advice, "api", accelerator_main_api(device));

    if (r < 0 || !advising->need_bytes)
        return r;
    r = doc_set_string(advice, "fit", fits[advising->fit])
            ?: doc_set_string(advice, "fit_why", advising->fit_why)
            ?: doc_set(advice, "device_ids", json_object_new_array());
    DOC_FOREACH (part, *record_id(device) ? advising->chosen : NULL)
        r = r ?: doc_append_to(advice, "device_ids", doc_new_string(record_id(part)));
    return r;
}

static void explain_index(const struct advising *advising, const struct visible *list, char *why,
                          size_t size)
{
    if (list && list->setting[0])
        text_append(why, size, ", under ", list->setting);
    if (!list || !list->order_is_guess)
        return;
    text_append(why, size, "; ",
                strv_contains(&advising->variables.settings, "CUDA_DEVICE_ORDER=PCI_BUS_ID")
                    ? "the cards differ, so the index is sure only with env"
                    : "the cards differ, so set CUDA_DEVICE_ORDER=PCI_BUS_ID and ask again to be "
                      "sure of the index");
}

static int take_device(struct advising *advising, const struct offer *offer)
{
    const struct visible *list = visibles_for(&advising->offers.lists, offer->card);
    const struct visible_device *item = visible_find(list, offer->card, offer->instance);
    const char *torch_type = advising->build.torch_type;
    char why[2 * TEXT_SIZE];

    advising->device = doc_copy(offer->device);
    if (!advising->device || variables_make(advising->offers.profile, advising->chosen,
                                            &offer->plan, list, item, &advising->variables) < 0)
        return -ENOMEM;

    TEXT_FORMAT(why, "%s%s%.128s", torch_type ? "" : "for PyTorch; the backend runs on ",
                offer->instance || doc_bool(offer->device, "mig_enabled") ? "a part of " : "",
                doc_string(offer->device, "name"));
    if (item && item->is_guess) {
        text_append(why, sizeof why, " ", "or a larger one (the UUID cannot be matched)");
        json_object_object_del(advising->device, "id");
        json_object_object_del(advising->device, "local_cpus");
    } else if (doc_get(offer->device, "id")) {
        text_append(why, sizeof why, " at ", record_id(offer->device));
    }
    explain_index(advising, list, why, sizeof why);
    if (occupancy_is_taken(&offer->occupancy))
        text_append(why, sizeof why, "; ",
                    offer->occupancy.is_claimed ? "it is claimed, see: hwprobectl ps"
                                                : "another job is on it, see: hwprobectl ps");
    return set_device(
        advising, torch_type ? TEXT("%s:%zu", torch_type, advising->variables.index) : "cpu", why);
}

/* Curing an NPU or a small integrated GPU would seldom change the advice. */
static bool could_be_main(json_object *device)
{
    return accelerator_is_kind(device, "gpu_discrete") || doc_bool(device, "data_center") ||
           accelerator_is_from(device, "nvidia");
}

static const char *objection_to(json_object *device)
{
    if (doc_is(device, "health", "failed") && !doc_get(device, "reason"))
        return "it has failed; see: hwprobectl health";
    return doc_string(device, doc_get(device, "reason") ? "reason" : "hint");
}

static const char *explain_cpu(const struct advising *advising, char *why, size_t size)
{
    json_object *devices = profile_devices(advising->offers.profile);
    json_object *missed = records_match(devices, classify_main_device(advising->machine));

    if (advising->best)
        return advising->fit_why;
    FOREACH (list, advising->offers.lists.lists)
        if (list->setting[0] && !list->count)
            return text_format(why, size, "%s leaves no GPU", list->setting);

    DOC_FOREACH (device, devices)
        if (!missed && *objection_to(device) && could_be_main(device))
            missed = device;
    if (doc_get(missed, "hidden_by"))
        return text_format(why, size, "%s leaves no GPU", doc_string(missed, "hidden_by"));
    if (*objection_to(missed))
        return text_format(why, size, "not %.128s: %s", doc_string(missed, "name"),
                           objection_to(missed));
    return advice_hinted(advising) ? advising->build.backend_why
           : doc_length(devices)   ? "no device here suits a general inference server"
                                   : "no accelerator was found";
}

int advise_device(struct advising *advising)
{
    char why[2 * TEXT_SIZE];

    return advising->first ? take_device(advising, advising->first)
                           : set_device(advising, "cpu", explain_cpu(advising, why, sizeof why));
}
