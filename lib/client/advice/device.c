/* Which device to run on, and what PyTorch calls it. */
#include "client/advice/advising.h"
#include "model/classify.h"
#include "model/health.h"
#include "runtimes/planner.h"
#include "util/number.h"

/* A card of unknown size competes as a middling one. */
#define ASSUMED_BYTES (8 * GIB)

/* Within this, devices count as equal, so that a few free megabytes do not outweigh nearness. */
#define TOLERANCE 1.05

struct advice_candidate {
    struct visible_device item;
    struct plan plan;
    int64_t room; /* negative if it is unknown */
    double worth, bytes;
    bool is_near, is_silent;
};

struct device_choice {
    struct advice_candidate best;
    struct advice_candidate hinted;   /* one that would serve if something were installed */
    struct advice_candidate roomiest; /* of those that the need does not fit */
};

static bool can_run(const struct advising *advising, json_object *device)
{
    json_object *reading = records_match(advising->readings, device);

    if (!accelerator_is_usable(device) || doc_bool(reading, "lost") ||
        accelerator_is_occupied(device, reading) || doc_is(device, "health", "failed"))
        return false;
    return !doc_bool(device, "mig_enabled") || !doc_get(device, "mig_instances") ||
           doc_int(device, "mig_instances");
}

static struct advice_candidate weigh(const struct advising *advising,
                                     const struct visible_device *item)
{
    json_object *device = item->device;
    json_object *reading = records_match(advising->readings, device);
    struct cpuset cpus = doc_cpuset(device, "local_cpus");
    struct advice_candidate candidate = {
        *item,
        plan_for(device, doc_string(advising->profile, "arch"), &advising->installed),
        memory_room(advising, device, item->is_part),
    };
    int64_t busy = MIN(MAX(doc_int(reading, "busy_percent"), 0), 100);
    int64_t part = doc_int(device, "mem_bytes") / MAX(doc_int(device, "mig_instances"), 1);

    cpuset_intersect(&cpus, &advising->process_limits.cpus);
    candidate.is_silent = accelerator_is_silent(device, reading);
    candidate.is_near = cpuset_count(&cpus);
    candidate.bytes = (double)(candidate.room >= 0 ? candidate.room : part ?: ASSUMED_BYTES);
    /* On a card that is always busy a newcomer gets half of the time. */
    candidate.worth = candidate.plan.worth * (1 - (double)busy / 200) /
                      (doc_is(device, "health", "degraded") ? 2 : 1);
    return candidate;
}

static int compare(double a, double b)
{
    return (a > b * TOLERANCE) - (b > a * TOLERANCE);
}

/* Once the need is known to fit, speed comes before size. Of equals, the first stays. */
static bool is_better(const struct advice_candidate *new, const struct advice_candidate *old,
                      bool fits)
{
    int order = fits ? compare(new->worth, old->worth) ?: compare(new->bytes, old->bytes)
                     : compare(new->worth *new->bytes, old->worth * old->bytes);

    return !old->item.device || (old->is_silent - new->is_silent ?: order ?: new->is_near - old->is_near) > 0;
}

static void consider(const struct advising *advising, const struct visible_device *item,
                     struct device_choice *choice)
{
    if (!can_run(advising, item->device))
        return;

    struct advice_candidate candidate = weigh(advising, item);
    if (!candidate.plan.worth) {
        if (candidate.plan.hint && !accelerator_is_gpu(choice->hinted.item.device))
            choice->hinted = candidate;
    } else if (advising->need_bytes && candidate.room < advising->need_bytes) {
        if (!choice->roomiest.item.device || candidate.room > choice->roomiest.room)
            choice->roomiest = candidate;
    } else if (is_better(&candidate, &choice->best, advising->need_bytes)) {
        choice->best = candidate;
    }
}

static int set_device(struct advising *advising, const char *name, const char *why)
{
    json_object *advice = advising->advice, *device = advising->device;
    const char *api = accelerator_main_api(device);

    return doc_set_string(advice, "device", name) ?: doc_set_string(advice, "device_why", why) ?:
           doc_set_known_string(advice, "device_id", record_id(device)) ?:
           doc_set_known_string(advice, "api", api);
}

static int take_device(struct advising *advising, const struct visible *list,
                       const struct advice_candidate *chosen)
{
    const struct visible_device *item = &chosen->item;
    const struct plan *plan = &chosen->plan;
    char why[2 * TEXT_SIZE];

    advising->plan = *plan;
    advising->is_part = item->is_part;
    advising->device = doc_copy(item->device);
    if (!advising->device ||
        variables_make(advising->profile, item->device, plan, list, &advising->variables) < 0)
        return -ENOMEM;

    TEXT_FORMAT(why, "%s%s%.128s", plan->torch_type ? "" : "for PyTorch; the backend runs on ",
                item->is_part ? "a part of " : "", doc_string(item->device, "name"));
    if (item->is_guess) {
        text_append(why, sizeof why, " ", "or a larger one (the UUID cannot be matched)");
        json_object_object_del(advising->device, "id");
        json_object_object_del(advising->device, "local_cpus");
    } else if (doc_get(item->device, "id")) {
        text_append(why, sizeof why, " at ", record_id(item->device));
    }
    if (list && list->setting[0])
        text_append(why, sizeof why, ", under ", list->setting);
    if (strv_contains(&advising->variables.settings, "CUDA_DEVICE_ORDER=PCI_BUS_ID"))
        text_append(why, sizeof why, "; ", "the cards differ, so the index is sure only with env");
    else if (list && list->order_is_guess)
        text_append(why, sizeof why, "; ",
                    "the cards differ, so set CUDA_DEVICE_ORDER=PCI_BUS_ID and ask again to be "
                    "sure of the index");
    return set_device(advising,
                      plan->torch_type ? TEXT("%s:%zu", plan->torch_type, advising->variables.index)
                                       : "cpu",
                      why);
}

/* A saved profile may name a main device that its list does not describe. */
static bool only_names_a_device(json_object *profile)
{
    return profile_is_override(profile) && !classify_main_device(profile) &&
           !doc_is(profile, "hardware_class", "npu_phone") &&
           !endswith(doc_string(profile, "hardware_class"), "_cpu");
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

static const char *describe_room(const struct advice_candidate *candidate, char text[TEXT_SIZE])
{
    return text_format(text, TEXT_SIZE, "%.128s has %s", doc_string(candidate->item.device, "name"),
                       candidate->room < 0 ? "an unknown size" : FORMAT_SIZE(candidate->room));
}

static void explain_cpu(const struct advising *advising, const struct visibles *all,
                        const struct device_choice *choice, char *why, size_t size)
{
    json_object *devices = profile_devices(advising->profile);
    const char *main_id = record_id(classify_main_device(advising->machine));
    json_object *missed = doc_find(devices, "id", main_id), *hinted = choice->hinted.item.device;
    const char *setting = NULL;

    FOREACH (list, all->lists)
        if (!setting && list->setting[0] && !list->count)
            setting = list->setting;
    DOC_FOREACH (device, devices)
        if (!missed && *objection_to(device) && could_be_main(device))
            missed = device;

    if (choice->roomiest.item.device)
        text_format(why, size, "%s fits on no device: %s", FORMAT_SIZE(advising->need_bytes),
                    describe_room(&choice->roomiest, (char[TEXT_SIZE]){ 0 }));
    else if (setting)
        text_format(why, size, "%s leaves no GPU", setting);
    else if (*objection_to(missed))
        text_format(why, size, "not %.128s: %s", doc_string(missed, "name"), objection_to(missed));
    else if (hinted)
        text_format(why, size, "not %.128s: %s", doc_string(hinted, "name"),
                    choice->hinted.plan.backend_why);
    else
        text_copy(why, size,
                  doc_length(devices) ? "no device here suits a general inference server"
                                      : "no accelerator was found");
}

static int take_cpu(struct advising *advising, const struct visibles *all,
                    const struct device_choice *choice)
{
    json_object *hinted = choice->hinted.item.device;
    char why[2 * TEXT_SIZE];

    explain_cpu(advising, all, choice, why, sizeof why);
    if (advising->need_bytes && advising->ram.bytes < advising->need_bytes)
        return error_set(
            advising->error, -ENOSPC, "nothing has room for %s: RAM has %s (%s)%s",
            FORMAT_SIZE(advising->need_bytes),
            advising->ram.bytes < 0 ? "no known room" : FORMAT_SIZE(advising->ram.bytes),
            advising->ram.why,
            choice->roomiest.item.device
                ? TEXT(", and %s", describe_room(&choice->roomiest, (char[TEXT_SIZE]){ 0 }))
                : "");

    advising->plan = plan_for(NULL, doc_string(advising->profile, "arch"), &advising->installed);
    advising->plan.hint = choice->hinted.plan.hint;
    TEXT_COPY(advising->plan.backend_why, hinted
                                              ? TEXT("not %.128s: %s", doc_string(hinted, "name"),
                                                     choice->hinted.plan.backend_why)
                                              : "no device is advised");
    return set_device(advising, "cpu", why);
}

int advise_device(struct advising *advising)
{
    cleanup(visibles_clear) struct visibles all = { 0 };
    cleanup(doc_freep) json_object *named = NULL;
    struct device_choice choice = { 0 };

    int r = visibles_list(advising->root, advising->profile, advising->for_caller, &all);
    if (r < 0)
        return r;
    if (only_names_a_device(advising->profile)) {
        if (!(named = plan_named_device(advising->profile)))
            return -ENOMEM;
        consider(advising, &(struct visible_device){ named }, &choice);
    }
    FOREACH (list, all.lists)
        for (size_t i = 0; i < list->count; i++)
            consider(advising, &list->items[i], &choice);
    DOC_FOREACH (device, profile_devices(advising->profile))
        if (!visibles_for(&all, device))
            consider(advising, &(struct visible_device){ device }, &choice);

    json_object *best = choice.best.item.device;
    if (!best)
        return take_cpu(advising, &all, &choice);
    return take_device(advising, best == named ? NULL : visibles_for(&all, best), &choice.best);
}
