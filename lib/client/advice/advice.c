#include "client/advice/advice.h"

#include "client/advice/advising.h"
#include "client/context.h"
#include "client/readings.h"
#include "model/profile.h"

static void advising_clear(struct advising *advising)
{
    root_free(advising->root);
    installed_clear(&advising->installed);
    strv_clear(&advising->variables.settings);
    json_object_put(advising->profile);
    json_object_put(advising->device);
    json_object_put(advising->advice);
}

int advice_make(hwprobe *context, const struct advice_question *question, json_object **ret_advice)
{
    /* A saved profile is another machine's: nothing about this one or this process applies. */
    bool saved = profile_is_override(question->machine);
    cleanup(advising_clear) struct advising advising = {
        .machine = question->machine,
        .readings = question->readings,
        .need_bytes = question->need_bytes,
        .for_caller = question->for_caller && !saved && !context->root_folder,
        .error = &context->error,
        .advice = json_object_new_object(),
    };
    struct error unused;
    int r = 0;

    /* In a sandbox that hides /sys the daemon still answers, and the affinity is still known. */
    if (!saved)
        root_open(context->root_folder, &unused, &advising.root);
    if (question->for_caller && (advising.root || advising.for_caller))
        process_limits_read(advising.root, &advising.process_limits);
    if (question->for_caller)
        r = context_for_caller(context, question->machine, &advising.profile);
    else
        advising.profile = json_object_get(question->machine);
    if (r == 0 && advising.root && doc_length(profile_devices(advising.profile)))
        r = installed_find(advising.root, advising.for_caller, &advising.installed);
    advising.ram = ram_find(advising.root, advising.profile, &advising.process_limits);

    r = r ?: advise_device(&advising);
    r = r ?: advise_build(&advising);
    r = r ?: advise_cpus(&advising);
    r = r ?: advise_memory(&advising);
    if (r == 0)
        *ret_advice = steal(advising.advice);
    return r;
}

int hwprobe_advise_for(hwprobe *probe, const hwprobe_record *profile, int64_t need_bytes,
                       unsigned flags, hwprobe_record **ret_advice)
{
    cleanup(doc_freep) json_object *readings = NULL;
    struct advice_question question = {
        .machine = record_doc(profile),
        .need_bytes = need_bytes,
        .for_caller = !(flags & HWPROBE_ADVISE_MACHINE),
    };
    json_object *advice = NULL;

    context_begin(probe);
    if (need_bytes < 0 || flags & ~HWPROBE_ADVISE_MACHINE)
        return error_set(&probe->error, -EINVAL, "the need is negative, or a flag is unknown");

    if (readings_take(probe, question.machine, 0, &readings) < 0)
        context_warn(probe, "advising by size alone: %s", error_text(&probe->error, -EIO));
    probe->error.message[0] = '\0';
    question.readings = readings;

    int r = advice_make(probe, &question, &advice);
    if (r == 0)
        *ret_advice = (hwprobe_record *)advice;
    return context_end(probe, r);
}

int hwprobe_advise(hwprobe *probe, const hwprobe_record *profile, hwprobe_record **ret_advice)
{
    return hwprobe_advise_for(probe, profile, 0, 0, ret_advice);
}
