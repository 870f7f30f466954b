#include "device/source.h"

void source_clear(struct source *source)
{
    sample_clear(&source->latest);
    sensors_clear(&source->sensors);
    json_object_put(source->ports);
    *source = (struct source){ 0 };
}

static void set_status(struct source *source, enum status status, enum cause cause,
                       const char *explanation)
{
    source->status = status;
    source->cause = cause;
    source->failures = source->failed_groups = 0;
    TEXT_COPY(source->explanation, explanation ?: "");
}

static void count_failure(struct source *source, const struct outcome *outcome, uint64_t now,
                          uint64_t retry_usec)
{
    if (!source->failures++ || (outcome->is_shared && source->status != STATUS_LOST))
        source->failing_since = (uint64_t)outcome->began.steady_usec;
    source->failed_groups |= outcome->groups;
    source->failure_is_shared = outcome->is_shared;

    /* It is given up at a try that fails, and never while it is only being left alone. */
    uint64_t give_up_at = source->failing_since + SOURCE_GIVE_UP_USEC;
    bool gives_up = source->failures >= 2 && !outcome->is_shared && now >= give_up_at;

    if (source->status != STATUS_LOST) {
        source->status = gives_up ? STATUS_LOST : outcome->status;
        source->cause = gives_up ? CAUSE_DRIVER_HANGS : source->cause;
    }
    source->retry_usec = source->failures < 2 ? now : now + retry_usec;
    if (source->status != STATUS_LOST)
        source->retry_usec = MIN(source->retry_usec, give_up_at);
}

void source_update(struct source *source, const struct outcome *outcome, uint64_t now,
                   uint64_t retry_usec)
{
    bool stays_lost = source_reports_loss(source);

    switch (outcome->status) {
    case STATUS_OK:
        /* An answer about its heat does not show that the query which hung would now return. */
        source->failed_groups &= ~outcome->groups;
        if (stays_lost ? outcome->groups & GROUP_FACTS : !source->failed_groups)
            set_status(source, STATUS_OK, CAUSE_NONE, NULL);
        break;
    case STATUS_ASLEEP:
        if (!stays_lost)
            set_status(source, STATUS_ASLEEP, CAUSE_NONE, NULL);
        break;
    case STATUS_SKIPPED:
        if (source->status < STATUS_TIMEOUT)
            source->status = STATUS_SKIPPED;
        break;
    default:
        if (outcome->cause)
            set_status(source, outcome->status, outcome->cause, outcome->explanation);
        else
            count_failure(source, outcome, now, retry_usec);
    }
}

int source_write_report(const struct source *source, json_object *record)
{
    if (!source->cause || source->cause == CAUSE_DRIVER_HANGS)
        return 0;
    return doc_set_bool(record, "lost", source->status == STATUS_LOST)
               ?: doc_set_string(record, "cause", cause_code(source->cause))
               ?: doc_set_string(record, "explanation", source->explanation);
}

void source_read_report(struct source *source, json_object *record)
{
    enum cause cause = cause_parse(doc_string(record, "cause"));

    if (cause)
        set_status(source, doc_bool(record, "lost") ? STATUS_LOST : STATUS_ERROR, cause,
                   doc_string(record, "explanation"));
}
