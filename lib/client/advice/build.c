/* Which build to install, with which variables and dtype. */
#include "client/advice/advising.h"
#include "model/classify.h"
#include "runtimes/planner.h"

bool advice_can_use(const struct offer *offer)
{
    struct offer by_any_api = { offer->device, .on_machine = offer->device,
                                .reading = offer->reading };

    return offer_can_serve(&by_any_api, NULL);
}

bool advice_covers(const struct advising *advising, const struct offer *offer)
{
    return advising->best && advice_can_use(offer) &&
           plan_covers(&advising->build, offer->device, &offer->plan,
                       doc_string(advising->offers.profile, "arch"));
}

const struct offer *advice_hinted(const struct advising *advising)
{
    OFFER_FOREACH (offer, &advising->offers)
        if (offer->plan.hint && advice_can_use(offer) && accelerator_is_gpu(offer->device))
            return offer;
    OFFER_FOREACH (offer, &advising->offers)
        if (offer->plan.hint && advice_can_use(offer))
            return offer;
    return NULL;
}

void advise_find_build(struct advising *advising)
{
    const struct offers *offers = &advising->offers;

    OFFER_FOREACH (offer, offers)
        if (offer->plan.worth && advice_can_use(offer) &&
            (!advising->best || offer_compare_hardware(offer, advising->best) < 0))
            advising->best = offer;
    if (advising->best) {
        advising->build = advising->best->plan;
        return;
    }

    const struct offer *hinted = advice_hinted(advising);
    advising->build = plan_for(NULL, doc_string(offers->profile, "arch"), &offers->installed);
    advising->build.hint = hinted ? hinted->plan.hint : NULL;
    TEXT_COPY(advising->build.backend_why,
              hinted ? TEXT("not %.128s: %s", doc_string(hinted->device, "name"),
                            hinted->plan.backend_why)
                     : "no accelerator here suits, so the build is for the CPU");
}

/* The cards that it has no code for, each model once. Nobody expects it on an integrated GPU. */
static const char *explain_wheel(const struct advising *advising, char why[2 * TEXT_SIZE])
{
    char names[TEXT_SIZE] = "";

    OFFER_FOREACH (offer, &advising->offers) {
        const char *name = TEXT("%.64s%s%s", doc_string(offer->device, "name"),
                                doc_get(offer->device, "target") ? " with " : "",
                                doc_string(offer->device, "target"));

        if (advising->build.wheel && advising->best && advice_can_use(offer) &&
            !advice_covers(advising, offer) && accelerator_is_kind(offer->device, "gpu_discrete") &&
            !strstr(names, name))
            text_append(names, sizeof names, ", ", name);
    }
    return text_format(why, 2UL * TEXT_SIZE, "%s%s%s", advising->build.wheel_why,
                       *names ? "; it leaves out " : "", names);
}

/* An unknown value is left out, and its reason stays. */
static int set(json_object *advice, const char *key, const char *value, const char *why)
{
    return doc_set_known_string(advice, key, value)
               ?: doc_set_known_string(advice, TEXT("%s_why", key), why);
}

static int advise_device_dtype(struct advising *advising)
{
    json_object *device = advising->device, *advice = advising->advice;
    const char *unknown = advising->first->plan.unknown_why ?: "its driver did not describe it";

    if (doc_lists(device, "dtypes", "bf16"))
        return set(advice, "dtype", "bfloat16", "native on this device");
    if (doc_get(device, "dtypes"))
        return set(advice, "dtype", "float16", "this device has no native bfloat16");
    if (advising->first->plan.has_bf16)
        return set(advice, "dtype", "bfloat16", TEXT("native, going by its PCI id; %s", unknown));
    return set(advice, "dtype", "float16",
               TEXT("a guess, as it is unknown whether this device has bfloat16; %s", unknown));
}

static int advise_cpu_dtype(json_object *profile, json_object *advice)
{
    /* Threads migrate, so every core needs the instructions. */
    if (classify_cpu_supports(profile, "cpu_flags_common", "bf16"))
        return set(advice, "dtype", "bfloat16", "native on every core");
    return set(advice, "dtype", "float32",
               classify_cpu_supports(profile, "cpu_flags", "bf16")
                   ? "only some cores have native bfloat16"
                   : "this CPU has no native bfloat16");
}

int advise_build(struct advising *advising)
{
    const struct plan *plan = &advising->build;
    const struct variables *variables = &advising->variables;
    json_object *advice = advising->advice;
    int r = 0;

    keep_error(&r, set(advice, "backend", plan->backend, plan->backend_why));
    keep_error(&r, set(advice, "torch_wheel", plan->wheel,
                       explain_wheel(advising, (char[2 * TEXT_SIZE]){ 0 })));
    keep_error(&r, set(advice, "cuda_max", plan->cuda_max, plan->cuda_max_why));
    keep_error(&r, doc_set(advice, "env", doc_new_strings(&variables->settings)));
    keep_error(&r, doc_set_string(advice, "env_why",
                                  variables->why[0] ? variables->why : "no variable is needed"));
    keep_error(&r, doc_set_known_string(advice, "hint", plan->hint));
    return keep_error(&r, advising->first && plan->torch_type
                              ? advise_device_dtype(advising)
                              : advise_cpu_dtype(advising->offers.profile, advice));
}
