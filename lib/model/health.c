#include "model/health.h"

#include "model/changes.h"
#include "model/config_devices.h"
#include "util/text.h"

static const char *const names[] = { "ok", "degraded", "failed" };

const char *health_name(enum health health)
{
    return health == HEALTH_UNKNOWN ? "unknown" : names[health];
}

static enum health parse(const char *text, enum health otherwise)
{
    FOREACH (name, names)
        if (streq(*name, text))
            return (enum health)(name - names);
    return otherwise;
}

enum health health_of(json_object *record)
{
    return parse(doc_string(record, "health"), HEALTH_UNKNOWN);
}

enum health health_of_finding(json_object *finding)
{
    return parse(doc_string(finding, "severity"), HEALTH_OK);
}

int health_settle(json_object *record)
{
    enum health worst = health_of(record);

    DOC_FOREACH (finding, doc_get(record, "findings"))
        worst = MAX(worst, health_of_finding(finding));
    DOC_FOREACH (device, profile_devices(record))
        worst = MAX(worst, health_of(device));
    DOC_FOREACH (nic, profile_nics(record))
        worst = MAX(worst, health_of(nic));
    return worst == HEALTH_UNKNOWN ? 0 : doc_set_string(record, "health", names[worst]);
}

static int compare_findings(const void *a, const void *b)
{
    json_object *one = *(json_object *const *)a, *other = *(json_object *const *)b;

    return health_of_finding(other) - health_of_finding(one)
               ?: COMPARE(doc_int(one, "since_usec"), doc_int(other, "since_usec"))
               ?: strcmp(doc_string(one, "subject"), doc_string(other, "subject"))
               ?: strcmp(doc_string(one, "code"), doc_string(other, "code"));
}

static int append_findings(json_object *list, json_object *record)
{
    int r = 0;

    DOC_FOREACH (finding, doc_get(record, "findings"))
        keep_error(&r, doc_append(list, json_object_get(finding)));
    return r;
}

json_object *health_list_findings(json_object *profile)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();
    int r = list ? append_findings(list, profile) : -ENOMEM;

    DOC_FOREACH (device, profile_devices(profile))
        keep_error(&r, append_findings(list, device));
    DOC_FOREACH (nic, profile_nics(profile))
        keep_error(&r, append_findings(list, nic));
    if (r < 0)
        return NULL;
    json_object_array_sort(list, compare_findings);
    return steal(list);
}

bool findings_are_same(json_object *one, json_object *other)
{
    return doc_is(one, "code", doc_string(other, "code")) &&
           doc_is(one, "subject", doc_string(other, "subject"));
}

json_object *health_find_same(json_object *findings, json_object *wanted)
{
    DOC_FOREACH (finding, findings)
        if (findings_are_same(finding, wanted))
            return finding;
    return NULL;
}

static int add_fault(json_object *events, json_object *finding)
{
    int r = changes_add(events, (struct change){ "fault", doc_string(finding, "subject"), "",
                                                 doc_string(finding, "code"),
                                                 doc_string(finding, "message") });
    json_object *event = doc_at(events, doc_length(events) - 1);

    return r ?: doc_set_string(event, "severity", doc_string(finding, "severity"))
             ?: doc_set_string(event, "action", doc_string(finding, "action"));
}

int health_add_cleared(json_object *events, json_object *old, json_object *new)
{
    int r = 0;

    DOC_FOREACH (finding, old)
        if (!health_find_same(new, finding))
            r = r
                    ?: changes_add(
                           events,
                           (struct change){ "fault_cleared", doc_string(finding, "subject"),
                                            doc_string(finding, "code"), "",
                                            TEXT("Cleared: %s", doc_string(finding, "message")) });
    return r;
}

static int add_faults(json_object *events, json_object *before, json_object *after)
{
    cleanup(doc_freep) json_object *old = health_list_findings(before);
    cleanup(doc_freep) json_object *new = health_list_findings(after);
    int r = old && new ? health_add_cleared(events, old, new) : -ENOMEM;

    DOC_FOREACH (finding, new)
        if (!health_find_same(old, finding))
            keep_error(&r, add_fault(events, finding));
    return r;
}

/* To arrive in good health is no news. */
static int add_change(json_object *events, const char *subject, json_object *before,
                      json_object *after)
{
    enum health old = health_of(before), new = health_of(after);

    if (MAX(old, HEALTH_OK) == MAX(new, HEALTH_OK))
        return 0;
    return changes_add(events,
                       (struct change){ "health_changed", subject, doc_string(before, "health"),
                                        doc_string(after, "health"),
                                        TEXT("Its health is now %s.", health_name(new)) });
}

static int add_changes_of(json_object *events, json_object *before, json_object *after)
{
    int r = 0;

    DOC_FOREACH (record, after)
        keep_error(&r,
                   add_change(events, record_id(record), records_match(before, record), record));
    return r;
}

int health_add_changes(json_object *events, json_object *before, json_object *after)
{
    int r = add_faults(events, before, after);
    r = r ?: add_changes_of(events, profile_devices(before), profile_devices(after));
    r = r ?: add_changes_of(events, profile_nics(before), profile_nics(after));
    return r ?: add_change(events, HEALTH_MACHINE, before, after);
}

bool finding_is_about(json_object *finding, const char *id)
{
    return streq(id, "all") || device_name_is(id, doc_string(finding, "subject")) ||
           device_name_is(id, doc_string(finding, "uuid")) ||
           device_name_is(id, doc_string(finding, "serial"));
}
