#include "cli/fleet/facts.h"

#include "util/text.h"

const struct subject_list subject_lists[] = { { "accelerators", "accelerator" },
                                              { "nics", "nic" } };

/* Beside the volatile keys: states, wording, settings, and what follows from other keys. */
#define PASSING_KEYS                                                                               \
    "source tags tag_definitions held_tags config_errors power_supply health findings unchecked "  \
    "silent reason hint route big_cpus dtypes accelerators nics"

/* Like machines differ in these, or in the order in which their drivers number them. */
static const char *const identifying_keys[] = { "uuid",   "serial",       "slot",
                                                "bus_id", "pci_path",     "index",
                                                "nodes",  "nearest_nics", "cpu_flags_common" };

bool fact_is_compared(const struct key *key, json_object *record)
{
    if (key->flags & KEY_VOLATILE || text_has_word(PASSING_KEYS, key->name))
        return false;

    /* A card's name and the main device's summary are only as good as what could be read then. */
    if (streq(key->name, "name"))
        return !doc_get(record, "pci_id");
    return !doc_length(profile_devices(record)) ||
           !(startswith(key->name, "gpu_") || startswith(key->name, "supports_"));
}

bool fact_absence_counts(const char *name)
{
    return text_has_word("driver apis nodes reason_code cause peers exclusive", name);
}

static json_object *pooled(json_object *pool, json_object *value)
{
    if (!json_object_is_type(value, json_type_array))
        return json_object_get(value);

    const char *text = doc_format(value);
    if (!text || (!doc_get(pool, text) && doc_set(pool, text, json_object_get(value)) < 0))
        return NULL;
    return json_object_get(doc_get(pool, text));
}

static int64_t count_links(json_object *links)
{
    int64_t sum = 0;

    json_object_object_foreach (links, id, count)
        sum += id ? json_object_get_int(count) : 0;
    return sum;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the key tables
static int add_facts(json_object *facts, const char *prefix, const struct key *table,
                     json_object *record, json_object *pool)
{
    int r = facts ? 0 : -ENOMEM;

    for (const struct key *key = table; r == 0 && key->name; key++) {
        json_object *value = doc_get(record, key->name);

        if (!value || !fact_is_compared(key, record) || streq(key->name, "id"))
            continue;

        const char *name = *prefix ? TEXT("%s%s", prefix, key->name) : key->name;

        /* These name other devices, or have ids of their own. */
        if (text_has_word("peers instances", key->name)) {
            r = doc_set_int(facts, name, (int64_t)doc_length(value));
        } else if (json_object_is_type(value, json_type_object)) {
            r = doc_set_int(facts, name, count_links(value));
        } else if (text_has_word("numa ports", key->name)) {
            /* Their first key is their number: numa.1.mem_bytes, ports.1.state. */
            DOC_FOREACH (part, value)
                keep_error(&r,
                           add_facts(facts,
                                     TEXT("%s.%d.", name, (int)doc_int(part, key->members->name)),
                                     key->members + 1, part, pool));
        } else {
            r = doc_set(facts, name, pooled(pool, value));
        }
    }
    return r;
}

static void drop_identity(json_object *record)
{
    for (size_t i = 0; i < ELEMENTS(identifying_keys); i++)
        json_object_object_del(record, identifying_keys[i]);
}

static json_object *device_facts(const struct subject_list *list, json_object *device,
                                 json_object *pool)
{
    cleanup(doc_freep) json_object *facts = json_object_new_object();

    int r = doc_set_string(facts, "id", record_id(device))
        ?: doc_set_string(facts, list->noun, doc_string(device, "name"))
        ?: add_facts(facts, "", key_find(profile_keys, list->key)->members, device, pool);
    return r < 0 ? NULL : steal(facts);
}

json_object *facts_of(json_object *profile, json_object *pool)
{
    cleanup(doc_freep) json_object *all = json_object_new_object();

    drop_identity(profile);

    int r = doc_set(all, "machine", json_object_new_object())
                ?: add_facts(doc_get(all, "machine"), "", profile_keys, profile, pool);

    FOREACH (list, subject_lists) {
        json_object *last = doc_get(doc_get(pool, "last profile"), list->key);
        json_object *last_facts = doc_get(doc_get(pool, "last facts"), list->key);

        keep_error(&r, doc_set(all, list->key, json_object_new_array()));
        DOC_FOREACH (device, r < 0 ? NULL : doc_get(profile, list->key)) {
            drop_identity(device);
            /* Most are as in the last profile, and sharing their facts halves the time. */
            keep_error(&r, doc_append(doc_get(all, list->key),
                                      json_object_equal(device, doc_at(last, device_index))
                                          ? json_object_get(doc_at(last_facts, device_index))
                                          : device_facts(list, device, pool)));
        }
    }
    r = r ?: doc_set(pool, "last profile", json_object_get(profile));
    r = r ?: doc_set(pool, "last facts", json_object_get(all));
    return r < 0 ? NULL : steal(all);
}
