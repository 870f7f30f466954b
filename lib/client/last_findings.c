#include "client/last_findings.h"

#include "model/health.h"
#include "model/profile.h"
#include "model/tags.h"
#include "monitor/cache.h"

static int append_to(json_object *record, const char *key, json_object *item)
{
    int r = doc_get(record, key) ? 0 : doc_set(record, key, json_object_new_array());

    return keep_error(&r, doc_append(doc_get(record, key), item));
}

static int add_findings(json_object *record, json_object *last)
{
    int r = 0;

    DOC_FOREACH (finding, doc_get(last, "findings"))
        if (!health_lists(doc_get(record, "findings"), finding))
            keep_error(&r, append_to(record, "findings", json_object_get(finding)));
    return r ?: health_settle(record);
}

int last_findings_add(json_object *profile, bool is_silent)
{
    cleanup(doc_freep) json_object *last = doc_load(DAEMON_FOLDER "/profile.json");
    int r = is_silent ? append_to(profile, "unchecked", doc_new_string("daemon")) : 0;

    if (r < 0 || !last || profile_is_override(last))
        return r;

    DOC_FOREACH (device, profile_devices(profile)) {
        json_object *same = records_match(profile_devices(last), device);

        if (doc_is(same, "pci_id", doc_string(device, "pci_id")) || !doc_get(device, "pci_id"))
            keep_error(&r, add_findings(device, same));
    }
    return r ?: add_findings(profile, last) ?: tags_derive(profile);
}
