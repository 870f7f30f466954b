#include "model/condition_gpu.h"

#include "model/classify.h"
#include "util/text.h"

/* The APIs and vendors that a GPU can have. Beside any other tag, the main device is meant. */
#define GPU_TAG_NAMES                                                                              \
    "cuda rocm drm dxg directml xpu musa kbase kgsl nvidia amd intel qualcomm moore_threads arm "  \
    "broadcom vivante apple"

struct gpu_candidate {
    struct subject subject;
    double distance;
    const struct term *failed;
};

struct contest {
    struct gpu_candidate main, nobody, *devices;
    size_t count;
};

static struct gpu_candidate measure(const struct terms *terms, struct subject subject)
{
    struct gpu_candidate candidate = { subject };

    TERMS_FOREACH (term, terms) {
        if (!term->field.device_field)
            continue;

        struct value actual = term_read(term, &subject);
        double distance = term_distance(term, &actual);
        candidate.distance += distance;
        if (distance > 0 && !candidate.failed)
            candidate.failed = term;
    }
    return candidate;
}

static const struct gpu_candidate *nearer(const struct gpu_candidate *a,
                                          const struct gpu_candidate *b)
{
    return !a || b->distance < a->distance ? b : a;
}

static bool names_gpus(const struct choice *choice)
{
    return choice->word && !choice->negated && text_has_word(GPU_TAG_NAMES, choice->word);
}

static const struct gpu_candidate *best_with_tag(const struct contest *contest, const char *tag)
{
    const struct gpu_candidate *best = NULL;
    bool carried = false;

    for (size_t i = 0; i < contest->count; i++) {
        const struct subject *subject = &contest->devices[i].subject;

        if (!accelerator_is_from(subject->device, tag) &&
            !accelerator_has_api(subject->device, tag))
            continue;
        carried = true;
        if (subject->is_main || accelerator_is_gpu(subject->device))
            best = nearer(best, &contest->devices[i]);
    }
    /* A tag that no device gives comes from a file that lists none, or means something else. */
    return best ?: carried ? &contest->nobody : &contest->main;
}

/* The best device that the term lets the gpu_* terms speak of. NULL if it has no say. */
static const struct gpu_candidate *best_beside(const struct contest *contest,
                                               const struct term *term, const struct strv *tags)
{
    const struct gpu_candidate *best = NULL;
    bool holds_otherwise = false;

    CHOICE_FOREACH (choice, term) {
        if (!choice->word || strv_contains(tags, choice->word) == choice->negated)
            continue;
        if (names_gpus(choice))
            best = nearer(best, best_with_tag(contest, choice->word));
        else
            holds_otherwise = true;
    }
    return best && holds_otherwise ? nearer(best, &contest->main) : best;
}

static const struct gpu_candidate *choose(const struct contest *contest, const struct terms *terms,
                                          const struct strv *tags)
{
    const struct gpu_candidate *chosen = NULL;

    TERMS_FOREACH (term, terms)
        if (!chosen || !chosen->failed)
            chosen = best_beside(contest, term, tags) ?: chosen;
    return chosen ?: &contest->main;
}

int condition_gpu_judge(const struct terms *terms, json_object *profile, const struct strv *tags,
                        struct error *why, const struct term **ret_failed)
{
    json_object *devices = profile_devices(profile);
    bool any = false;

    *ret_failed = NULL;
    TERMS_FOREACH (term, terms)
        any = any || term->field.device_field;
    if (!any)
        return 0;

    cleanup(freep) struct gpu_candidate *usable = calloc(doc_length(devices) + 1, sizeof *usable);
    if (!usable)
        return -ENOMEM;

    json_object *main_device = classify_main_device(profile);
    struct contest contest = {
        .main = measure(terms, (struct subject){ profile, main_device, .is_main = true }),
        .nobody = measure(terms, (struct subject){ 0 }),
        .devices = usable,
    };
    DOC_FOREACH (device, devices)
        if (accelerator_is_usable(device))
            usable[contest.count++] = measure(
                terms, (struct subject){ profile, device, .is_main = device == main_device });

    const struct gpu_candidate *chosen = choose(&contest, terms, tags);
    if (chosen->failed) {
        struct value actual = term_read(chosen->failed, &chosen->subject);

        term_say_actual(chosen->failed, &actual, why);
        term_say_device(chosen->subject.device, why);
    }
    *ret_failed = chosen->failed;
    return 0;
}
