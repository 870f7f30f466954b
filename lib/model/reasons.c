#include "model/reasons.h"

#include "util/text.h"

#define REASON_CODE(name, code) [REASON_##name] = (code),
static const char *const codes[REASON_COUNT] = { REASONS(REASON_CODE) };

#define CAUSE_CODE(name, code) [CAUSE_##name] = (code),
static const char *const causes[CAUSE_COUNT] = { "", CAUSES(CAUSE_CODE) };

const char *cause_code(enum cause cause)
{
    return causes[cause];
}

enum cause cause_parse(const char *code)
{
    FOREACH (known, causes)
        if (streq(*known, code))
            return (enum cause)(known - causes);
    return CAUSE_NONE;
}

const char *reason_code(enum reason reason)
{
    return codes[reason];
}

enum reason reason_parse(const char *code)
{
    FOREACH (known, codes)
        if (streq(*known, code))
            return (enum reason)(known - codes);
    return REASON_NONE;
}

bool reason_is(json_object *device, enum reason reason)
{
    return doc_is(device, "reason_code", codes[reason] ?: "");
}

int reason_set(json_object *device, enum reason reason, const char *words)
{
    if (device)
        json_object_object_del(device, "cause");
    return doc_set_string(device, "reason_code", codes[reason])
               ?: doc_set_string(device, "reason", words);
}
