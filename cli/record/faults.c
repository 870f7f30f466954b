#include "cli/record/faults.h"

#include "model/health.h"
#include "util/text.h"

static void note(json_object **list, json_object *finding)
{
    json_object *known = health_find_same(*list, finding);

    *list = *list ?: json_object_new_array();
    if (!known)
        doc_append(*list, doc_copy(finding));
    else if (health_of_finding(finding) > health_of_finding(known)) {
        json_object_object_foreach (finding, key, value)
            doc_set(known, key, json_object_get(value));
    }
}

/* A finding that is open already sends no event when it happens again, but its count rises. */
static void compare(struct faults *faults, json_object **last, json_object *profile, bool is_first)
{
    if (!profile)
        return;

    cleanup(doc_freep) json_object *old = health_list_findings(*last);
    cleanup(doc_freep) json_object *new = health_list_findings(profile);

    DOC_FOREACH (finding, new) {
        json_object *same = health_find_same(old, finding);

        if (!*last && is_first)
            note(&faults->before, finding);
        else if (*last && (doc_int(finding, "count") > doc_int(same, "count") ||
                           health_of_finding(finding) > health_of_finding(same)))
            note(&faults->arisen, finding);
    }
    doc_replace(last, json_object_get(profile));
}

void faults_add_sample(struct faults *faults, json_object *sample)
{
    json_object *daemons = doc_get(sample, "daemon_profile");
    bool is_first = !faults->profiles[0];

    /* Only the daemon knows which of the old findings were acknowledged, or cured by a reset. */
    compare(faults, &faults->profiles[0], doc_get(sample, "profile"), is_first && !daemons);
    compare(faults, &faults->profiles[1], daemons, is_first);
}

void faults_add_event(struct faults *faults, json_object *event)
{
    bool is_removal = doc_is(event, "type", "accelerator_removed");

    if (!is_removal && !doc_is(event, "type", "fault"))
        return;

    cleanup(doc_freep) json_object *finding = doc_copy(event);
    if (doc_set_string(finding, "code", is_removal ? "missing" : doc_string(event, "new")) == 0 &&
        (!is_removal || doc_set_string(finding, "severity", "failed") == 0))
        note(&faults->arisen, finding);
}

bool faults_lack_check(const struct faults *faults, const char *name)
{
    FOREACH (profile, faults->profiles)
        if (*profile && !doc_lists(*profile, "unchecked", name))
            return false;
    return true;
}

void faults_clear(struct faults *faults)
{
    FOREACH (profile, faults->profiles)
        json_object_put(*profile);
    json_object_put(faults->before);
    json_object_put(faults->arisen);
}
