#include "cli/health/summary.h"

enum ink ink_for_health(enum health health)
{
    static const enum ink inks[] = { INK_GOOD, INK_WARNING, INK_BAD };

    return health == HEALTH_UNKNOWN ? INK_DIM : inks[health];
}

const char *summary_of_faults(char *buffer, json_object *findings)
{
    json_object *worst = doc_at(findings, 0);
    size_t faults = 0;

    DOC_FOREACH (finding, findings)
        faults += health_of_finding(finding) > HEALTH_OK;
    if (!faults)
        return "";
    return text_format(buffer, TEXT_SIZE, "%s %s (%s)%s", doc_string(worst, "subject"),
                       doc_string(worst, "code"), doc_string(worst, "action"),
                       faults > 1 ? TEXT(", and %zu more", faults - 1) : "");
}

const char *summary_of_health(char *buffer, json_object *profile)
{
    cleanup(doc_freep) json_object *findings = health_list_findings(profile);
    const char *faults = PHRASE(summary_of_faults, findings);

    return text_format(buffer, TEXT_SIZE, "%s%s%s", health_name(health_of(profile)),
                       *faults ? ": " : "", faults);
}

const char *summary_of_time(char *buffer, int64_t usec)
{
    /* A replay dates its findings from the boot. */
    enum { YEAR_2000 = 946684800 };
    time_t seconds = (time_t)(usec / (int64_t)USEC_PER_SEC);
    struct tm local;

    if (seconds >= YEAR_2000 && localtime_r(&seconds, &local))
        strftime(buffer, TEXT_SIZE, "%F %T", &local);
    else if (usec > 0)
        text_format(buffer, TEXT_SIZE, "%lld s after the boot", (long long)seconds);
    return buffer;
}

const char *summary_of_card(char *buffer, json_object *finding)
{
    static const char *const parts[][2] = { { "uuid", "UUID" },
                                            { "serial", "serial" },
                                            { "slot", "slot" } };

    FOREACH (part, parts)
        if (doc_get(finding, (*part)[0]))
            text_append(buffer, TEXT_SIZE, ", ",
                        TEXT("%s %s", (*part)[1], doc_string(finding, (*part)[0])));
    return buffer;
}
