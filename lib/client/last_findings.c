#include "client/last_findings.h"

#include "model/health.h"
#include "model/profile.h"
#include "model/tags.h"
#include "monitor/cache.h"

static int add_findings(json_object *record, json_object *last)
{
    int r = 0;

    DOC_FOREACH (finding, doc_get(last, "findings"))
        if (!health_lists(doc_get(record, "findings"), finding))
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
    cleanup(doc_freep) json_object *last = doc_load(DAEMON_FOLDER "/profile.json");
    int r = is_silent ? doc_append_to(profile, "unchecked", doc_new_string("daemon")) : 0;

    if (r < 0 || !last || profile_is_override(last))
        return r;

    return add_to_devices(profile_devices(profile), profile_devices(last))
               ?: add_to_devices(profile_nics(profile), profile_nics(last))
               ?: add_findings(profile, last) ?: tags_derive(profile);
}
