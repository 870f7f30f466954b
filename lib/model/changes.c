#include "model/changes.h"

#include <inttypes.h>

#include "model/keys.h"
#include "util/number.h"
#include "util/text.h"

int changes_add(json_object *events, struct change change)
{
    json_object *event = json_object_new_object();
    int r = 0;

    keep_error(&r, doc_set_string(event, "type", change.type));
    keep_error(&r, doc_set_string(event, "subject", change.subject));
    keep_error(&r, doc_set_string(event, "message", change.message));
    keep_error(&r, doc_set_string(event, "old", change.old));
    keep_error(&r, doc_set_string(event, "new", change.new));
    return keep_error(&r, doc_append(events, event));
}

static bool differs(json_object *before, json_object *after, const char *key)
{
    return !json_object_equal(doc_get(before, key), doc_get(after, key));
}

/* "usable", or the reason code; "" for a device that is not there. */
static const char *verdict(json_object *device)
{
    if (!device || doc_get(device, "reason_code"))
        return doc_string(device, "reason_code");
    return accelerator_is_usable(device) ? "usable" : "unusable";
}

static int add_device_change(json_object *events, json_object *before, json_object *after)
{
    json_object *device = after ?: before;
    const char *name = doc_string(device, "name"), *reason = doc_string(after, "reason");
    struct change change = { "accelerator_changed", record_id(device), verdict(before),
                             verdict(after) };
    char keys[256] = "", message[1024];

    /* Health has events of its own. */
    for (const struct key *key = accelerator_keys; key->name; key++)
        if (!(key->flags & KEY_VOLATILE) && !text_has_word("health findings silent", key->name) &&
            differs(before, after, key->name))
            text_append(keys, sizeof keys, ", ", key->name);
    if (!*keys)
        return 0;

    if (!before || !after) {
        change.type = after ? "accelerator_added" : "accelerator_removed";
        TEXT_FORMAT(message, "%s was %s. %s", name, after ? "added" : "removed", reason);
    } else if (streq(change.old, change.new)) {
        TEXT_FORMAT(message, "%s changed: %s.", name, keys);
    } else {
        TEXT_FORMAT(message, "%s is %s. %s", name,
                    accelerator_is_usable(after) ? "usable" : "not usable", reason);
    }
    change.message = text_trim(message);
    return changes_add(events, change);
}

static int add_device_changes(json_object *events, json_object *before, json_object *after)
{
    int r = 0;

    DOC_FOREACH (device, before)
        if (!records_match(after, device))
            keep_error(&r, add_device_change(events, device, NULL));
    DOC_FOREACH (device, after)
        keep_error(&r, add_device_change(events, records_match(before, device), device));
    return r;
}

static int add_cpu_change(json_object *events, json_object *before, json_object *after)
{
    static const char *const keys[] = { "n_logical", "n_physical", "n_packages",      "clusters",
                                        "cpu_model", "cpu_flags",  "cpu_flags_common" };
    const char *old = TEXT("%" PRId64, doc_int(before, "n_logical"));
    const char *new = TEXT("%" PRId64, doc_int(after, "n_logical"));

    FOREACH (key, keys)
        if (differs(before, after, *key))
            return changes_add(
                events, (struct change){ "cpu_changed", "cpu", old, new,
                                         streq(old, new)
                                             ? TEXT("The CPUs changed: %s.", *key)
                                             : TEXT("Online CPUs went from %s to %s.", old, new) });
    return 0;
}

static int add_memory_change(json_object *events, json_object *before, json_object *after)
{
    int64_t old = doc_int(before, "ram_total_bytes"), new = doc_int(after, "ram_total_bytes");

    if (old == new && !differs(before, after, "numa_nodes"))
        return 0;
    return changes_add(events,
                       (struct change){ "memory_changed", "memory", TEXT("%" PRId64, old),
                                        TEXT("%" PRId64, new),
                                        TEXT("Memory is now %s; NUMA nodes: %" PRId64 ".",
                                             FORMAT_SIZE(new), doc_int(after, "numa_nodes")) });
}

static int add_name_change(json_object *events, const char *type, const char *subject,
                           const char *what, const char *old, const char *new)
{
    if (streq(old, new))
        return 0;
    return changes_add(events,
                       (struct change){ type, subject, old, new,
                                        TEXT("The %s went from %s to %s.", what, old, new) });
}

int changes_between(json_object *before, json_object *after, const char *sensor,
                    json_object **ret_events)
{
    cleanup(doc_freep) json_object *events = json_object_new_array();
    int r = events ? 0 : -ENOMEM;

    keep_error(&r, add_device_changes(events, profile_devices(before), profile_devices(after)));
    keep_error(&r, add_cpu_change(events, before, after));
    keep_error(&r, add_memory_change(events, before, after));
    keep_error(&r, add_name_change(events, "class_changed", "machine", "hardware class",
                                   doc_string(before, "hardware_class"),
                                   doc_string(after, "hardware_class")));
    keep_error(&r, add_name_change(events, "thermal_changed", sensor, "thermal state",
                                   doc_string(before, "thermal_state"),
                                   doc_string(after, "thermal_state")));
    if (r < 0)
        return r;
    *ret_events = steal(events);
    return 0;
}
