#include "client/advice/advising.h"
#include "client/context.h"
#include "client/record.h"
#include "model/classify.h"
#include "model/metrics.h"
#include "runtimes/planner.h"
#include "util/number.h"

static void advising_clear(struct advising *advising)
{
    offers_clear(&advising->offers);
    strv_clear(&advising->variables.settings);
    json_object_put(advising->chosen);
    json_object_put(advising->device);
    json_object_put(advising->advice);
}

/* A saved profile may name a main device that its list does not describe. */
static bool only_names_a_device(json_object *profile)
{
    return profile_is_override(profile) && !classify_main_device(profile) &&
           !doc_is(profile, "hardware_class", "npu_phone") &&
           !endswith(doc_string(profile, "hardware_class"), "_cpu");
}

/* A saved profile is another machine's: nothing about this one or this process applies. */
static int find_offers(hwprobe *context, json_object *machine, bool for_caller,
                       struct offers *offers)
{
    cleanup(lock_table_close) struct lock_table table = LOCK_TABLE_INIT;
    bool saved = profile_is_override(machine),
         is_here = for_caller && !saved && !context->root_folder;
    int r = offers_list(context, machine,
                        for_caller * OFFERS_FOR_CALLER | is_here * OFFERS_WITH_VARIABLES, offers);

    if (r == 0 && only_names_a_device(machine))
        r = offers_add_unlisted(offers, plan_named_device(machine));
    if (r < 0)
        return r;
    if (offers_take_readings(context, machine, offers) < 0)
        context_warn(context, "the advice ignores what is in use, since that cannot be read: %s",
                     error_text(&context->error, -EIO));

    bool has_table = !saved && lock_table_open(&table, context->root_folder, &context->error) == 0;
    context->error.message[0] = '\0';
    return offers_read_claims(offers, has_table ? &table : NULL);
}

int hwprobe_advise_for(hwprobe *probe, const hwprobe_record *profile, int64_t need_bytes,
                       unsigned flags, hwprobe_record **ret_advice)
{
    cleanup(advising_clear) struct advising advising = { record_doc(profile), need_bytes,
                                                         .advice = json_object_new_object() };
    const struct offers *offers = &advising.offers;

    context_begin(probe);
    if (need_bytes < 0)
        return error_set(&probe->error, -EINVAL, "the need is 0 or more bytes, not %" PRId64,
                         need_bytes);
    if (flags & ~(HWPROBE_ADVISE_MACHINE | HWPROBE_ADVISE_EVEN_IF_NONE))
        return error_set(&probe->error, -EINVAL, "unknown flags %#x; use HWPROBE_ADVISE_*", flags);

    int r =
        find_offers(probe, advising.machine, !(flags & HWPROBE_ADVISE_MACHINE), &advising.offers);
    if (r < 0)
        return context_end(probe, r);
    advising.ram = ram_find(offers->root, offers->profile, &offers->limits);
    advise_find_build(&advising);
    r = advise_fit(&advising);
    if (r == 0 && advising.fit == FIT_NONE && !(flags & HWPROBE_ADVISE_EVEN_IF_NONE))
        r = error_set(&probe->error, -ENOSPC, "%s", advising.fit_why);
    r = r ?: advise_device(&advising);
    r = r ?: advise_build(&advising);
    r = r ?: advise_cpus(&advising);
    r = r ?: advise_memory(&advising);
    if (r == 0)
        *ret_advice = doc_record(steal(advising.advice));
    return context_end(probe, r);
}

int hwprobe_advise(hwprobe *probe, const hwprobe_record *profile, hwprobe_record **ret_advice)
{
    return hwprobe_advise_for(probe, profile, 0, 0, ret_advice);
}

int hwprobe_parse_size(hwprobe *probe, const char *text, int64_t *ret_bytes)
{
    int64_t bytes = -1;

    context_begin(probe);
    if (!text || parse_size(text, &bytes) < 0 || bytes < 0)
        return error_set(&probe->error, -EINVAL,
                         "\"%.64s\" is not a size; write one such as 20G or 7.5GiB", text ?: "");
    if (bytes > 0 && bytes < MIB && !strpbrk(text, "kKmMgGtT"))
        return error_set(&probe->error, -EINVAL, "\"%.64s\" is %" PRId64 " bytes; %s", text, bytes,
                         strpbrk(text, "bB") ? "for a model, multiply its billions of parameters "
                                               "by the bytes of each, as in 140G for 70B at 16 bits"
                                             : TEXT("add a unit, as in %.64sG", text));
    *ret_bytes = bytes;
    return 0;
}
