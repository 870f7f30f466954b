#include "client/context.h"

#include "client/caller.h"
#include "client/record.h"
#include "model/profile.h"

#define DAEMON_PATIENCE_USEC (2500 * USEC_PER_MSEC)
#define SILENCE_USEC (10 * USEC_PER_SEC)

enum { MOST_WARNINGS = 256 };

void context_begin(hwprobe *context)
{
    context->error.message[0] = '\0';
    context->deadline =
        context->timeout_usec ? now_usec(CLOCK_MONOTONIC) + context->timeout_usec : UINT64_MAX;
}

int context_end(hwprobe *context, int r)
{
    error_format(&context->error, "%s", r < 0 ? error_text(&context->error, r) : "");
    return r;
}

void context_warn(hwprobe *context, const char *format, ...)
{
    struct error warning;
    va_list arguments;

    va_start(arguments, format);
    text_format_safely(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    if (context->warnings.count < MOST_WARNINGS &&
        !strv_contains(&context->warnings, warning.message))
        strv_add(&context->warnings, warning.message);
}

bool context_uses_daemon(const hwprobe *context)
{
    return !context->local && !context->profile_file;
}

uint64_t context_daemon_deadline(const hwprobe *context)
{
    uint64_t now = now_usec(CLOCK_MONOTONIC);

    return now + MIN(DAEMON_PATIENCE_USEC, (MAX(context->deadline, now) - now) / 2);
}

void context_note_silence(hwprobe *context)
{
    context->silent_until = now_usec(CLOCK_MONOTONIC) + SILENCE_USEC;
    context_warn(context, "hwprobed, or the bus, does not answer; going on without it");
}

bool context_daemon_is_silent(const hwprobe *context)
{
    return now_usec(CLOCK_MONOTONIC) < context->silent_until;
}

int context_for_caller(hwprobe *context, json_object *profile, json_object **ret_profile)
{
    /* The nodes of another machine say nothing about this process. */
    if (context->root_folder || profile_is_override(profile)) {
        *ret_profile = json_object_get(profile);
        return 0;
    }
    context_begin(context);
    return context_end(context, caller_view(profile, ret_profile));
}

int context_end_with_list(hwprobe *context, const char *key, json_object *list,
                          hwprobe_record **ret_record)
{
    cleanup(doc_freep) json_object *record = json_object_new_object();

    int r = doc_set(record, key, list);
    if (r == 0)
        *ret_record = doc_record(steal(record));
    return context_end(context, r);
}
