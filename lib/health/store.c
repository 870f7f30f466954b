#include "health/store.h"
#include "model/members.h"

static const struct member state_members[] = {
    MEMBER(COUNT, health_state, log_mark.is_set), MEMBER(COUNT, health_state, log_mark.seq),
    MEMBER(COUNT, health_state, log_mark.usec),   MEMBER(COUNT, health_state, log_was_whole),
    MEMBER(COUNT, health_state, log_next_seq),    MEMBER(COUNT, health_state, log_has_gap),
    MEMBER(COUNT, health_state, was_lost),        { 0 },
};

static const struct member device_members[] = {
    MEMBER(TEXT, device_health, id),
    MEMBER(TEXT, device_health, name),
    MEMBER(TEXT, device_health, vendor),
    MEMBER(TEXT, device_health, kind),
    MEMBER(TEXT, device_health, bus_id),
    MEMBER(TEXT, device_health, pci_id),
    MEMBER(TEXT, device_health, uuid),
    MEMBER(TEXT, device_health, serial),
    MEMBER(TEXT, device_health, slot),
    MEMBER(COUNT, device_health, fixed),
    MEMBER(COUNT, device_health, worked),
    MEMBER(COUNT, device_health, worked_in_this_boot),
    MEMBER(TEXT, device_health, root_port),
    MEMBER(COUNT, device_health, binding),
    MEMBER_AS("port1_mbps", COUNT, device_health, ports[0].best_mbps),
    MEMBER_AS("port2_mbps", COUNT, device_health, ports[1].best_mbps),
    MEMBER_AS("port3_mbps", COUNT, device_health, ports[2].best_mbps),
    MEMBER_AS("port4_mbps", COUNT, device_health, ports[3].best_mbps),
    MEMBER(COUNT, device_health, last_xid),
    { 0 },
};

static const struct member finding_members[] = {
    MEMBER(COUNT, tracked_finding, since_usec),
    MEMBER(COUNT, tracked_finding, last_usec),
    MEMBER(COUNT, tracked_finding, count),
    MEMBER(COUNT, tracked_finding, level),
    MEMBER(COUNT, tracked_finding, accepted_level),
    MEMBER(COUNT, tracked_finding, total),
    MEMBER(COUNT, tracked_finding, logged_total),
    MEMBER(COUNT, tracked_finding, cured_usec),
    MEMBER(COUNT, tracked_finding, cured_before_usec),
    MEMBER(COUNT, tracked_finding, peak),
    MEMBER(TEXT, tracked_finding, detail),
    { 0 },
};

static json_object *format_device(const struct device_health *health)
{
    cleanup(doc_freep) json_object *record = json_object_new_object();
    cleanup(doc_freep) json_object *entries = json_object_new_object();
    int r = members_write(record, device_members, health);

    TRACKED_FOREACH (tracked, health) {
        cleanup(doc_freep) json_object *one = json_object_new_object();

        /* What has yet to last may be a blink, which is not worth a write. */
        if (!tracked->debounce_usec &&
            keep_error(&r, members_write(one, finding_members, tracked)) == 0 &&
            json_object_object_length(one))
            r = doc_set(entries, findings[tracked->finding].code, steal(one));
    }
    return keep_error(&r, doc_set(record, "findings", steal(entries))) < 0 ? NULL : steal(record);
}

/* NICs have a list of their own, since an older release would miss each one among `devices`. */
json_object *store_format(const struct health_state *state)
{
    cleanup(doc_freep) json_object *doc = json_object_new_object();
    int r = doc_set_int(doc, "version", STORE_VERSION);

    if (state->identity)
        keep_error(&r, doc_set(doc, "identity", json_object_get(state->identity)));
    keep_error(&r, members_write(doc, state_members, state));
    keep_error(&r, doc_set(doc, "machine", format_device(&state->machine)));
    keep_error(&r, doc_set(doc, "devices", json_object_new_array()));
    INVENTORY_FOREACH (health, &state->inventory)
        keep_error(&r, doc_append_to(doc, device_health_is_nic(health) ? "nics" : "devices",
                                     format_device(health)));
    return r < 0 ? NULL : steal(doc);
}

static int parse_device(json_object *record, struct device_health *health)
{
    members_read(record, device_members, health);
    for (enum finding finding = FINDING_NONE + 1; finding < FINDING_COUNT; finding++) {
        json_object *one = doc_get(doc_get(record, "findings"), findings[finding].code);
        struct tracked_finding *tracked = one ? device_health_track(health, finding) : NULL;

        if (one && !tracked)
            return -ENOMEM;
        if (one)
            members_read(one, finding_members, tracked);
    }
    return 0;
}

static int parse_devices(json_object *records, struct inventory *inventory)
{
    int r = 0;

    DOC_FOREACH (record, records) {
        struct device_health *health = inventory_add(inventory);

        keep_error(&r, health ? parse_device(record, health) : -ENOMEM);
    }
    return r;
}

static bool are_devices(json_object *records)
{
    for (size_t i = 0; i < doc_length(records); i++)
        if (!*record_id(doc_at(records, i)))
            return false;
    return doc_length(records) <= 2 * (size_t)LIMIT_ACCELERATORS;
}

static bool is_well_formed(json_object *doc)
{
    json_object *devices = doc_get(doc, "devices");

    DOC_FOREACH (address, doc_get(doc_get(doc, "identity"), "addresses"))
        if (!json_object_is_type(address, json_type_string))
            return false;
    return doc_int(doc, "version") == STORE_VERSION &&
           json_object_is_type(devices, json_type_array) && are_devices(devices) &&
           are_devices(doc_get(doc, "nics"));
}

int store_parse(const char *text, struct error *error, struct health_state *state)
{
    cleanup(doc_freep) json_object *doc = NULL;

    int r = doc_parse(text, error, &doc);
    if (r < 0)
        return r;
    if (doc_int(doc, "version") > STORE_VERSION)
        return error_set(error, -EPROTO, "its format is that of a later hwprobe");
    if (!is_well_formed(doc))
        return error_set(error, -EINVAL, "it is not a state file");

    members_read(doc, state_members, state);
    state->identity = json_object_get(doc_get(doc, "identity"));
    r = parse_device(doc_get(doc, "machine"), &state->machine)
            ?: parse_devices(doc_get(doc, "devices"), &state->inventory)
            ?: parse_devices(doc_get(doc, "nics"), &state->inventory);
    if (r < 0)
        health_state_clear(state);
    return r;
}
