#include "client/last_findings.h"

#include "model/health.h"
#include "model/profile.h"
#include "model/tags.h"
#include "monitor/cache.h"
#include "util/file.h"

#define LAST_PROFILE DAEMON_FOLDER "/profile.json"

static int add_findings(json_object *record, json_object *last)
{
    int r = 0;

    DOC_FOREACH (finding, doc_get(last, "findings"))
        if (!health_find_same(doc_get(record, "findings"), finding))
            keep_error(&r, doc_append_to(record, "findings", json_object_get(finding)));
    return r ?: health_settle(record);
}

static int add_to_devices(json_object *devices, json_object *last)
{
    int r = 0;

    DOC_FOREACH (device, devices) {
        json_object *same = records_match(last, device);

        if (doc_is(same, "pci_id", doc_string(device, "pci_id")) || !doc_get(device, "pci_id"))
            keep_error(&r, add_findings(device, same));
    }
    return r;
}

int last_findings_add(json_object *profile, bool is_silent)
{
    cleanup(doc_freep) json_object *last = doc_load(LAST_PROFILE);
    int r = is_silent ? doc_append_to(profile, "unchecked", doc_new_string("daemon")) : 0;

    if (r < 0 || !last || profile_is_override(last))
        return r;

    return add_to_devices(profile_devices(profile), profile_devices(last))
               ?: add_to_devices(profile_nics(profile), profile_nics(last))
               ?: add_findings(profile, last) ?: tags_derive(profile);
}

/* Adds how many it has dropped to *count. */
static int drop_from(json_object *record, const char *id, int *count)
{
    json_object *findings = doc_get(record, "findings");

    for (size_t i = doc_length(findings); i-- > 0;)
        if (finding_is_about(doc_at(findings, i), id))
            *count += json_object_array_del_idx(findings, i, 1) == 0;
    return doc_set_string(record, "health", health_name(HEALTH_OK)) ?: health_settle(record);
}

int last_findings_drop(const char *id)
{
    cleanup(doc_freep) json_object *last = doc_load(LAST_PROFILE);
    int r = 0, count = 0;

    if (!last || profile_is_override(last))
        return 0;
    DOC_FOREACH (device, profile_devices(last))
        keep_error(&r, drop_from(device, id, &count));
    DOC_FOREACH (nic, profile_nics(last))
        keep_error(&r, drop_from(nic, doc_is(nic, "name", id) ? "all" : id, &count));
    if (keep_error(&r, drop_from(last, id, &count)) < 0 || !count)
        return r;

    cleanup(freep) char *text = doc_format_pretty(last);
    return (text ? file_replace(LAST_PROFILE, text) : -ENOMEM) ?: count;
}
