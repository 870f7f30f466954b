#include "model/profile.h"

#include "model/classify.h"
#include "model/profile_foreign.h"
#include "model/tags.h"
#include "model/tags_built_in.h"
#include "model/thermal.h"
#include "model/vocabulary.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

static int take_record(const struct key *table, json_object *given, const char *place,
                       struct error *error, json_object **ret_record);

static int wrong_type(json_object *given, const char *place, const char *wanted,
                      struct error *error)
{
    return error_set(error, -EINVAL, "key \"%s\": expected %s, found %.60s", place, wanted,
                     doc_format(given) ?: "?");
}

/* Python writes 8e9 and 8.0 where it means whole numbers. */
static bool is_count(json_object *given)
{
    double value = json_object_get_double(given);

    if (!json_object_is_type(given, json_type_int) && !json_object_is_type(given, json_type_double))
        return false;
    return value >= 0 && value < (double)LIMIT_NUMBER && value == (double)(int64_t)value;
}

static int take_scalar(enum key_type type, json_object *given, const char *place,
                       struct error *error, json_object **ret_value)
{
    if (type == KEY_STRING || type == KEY_STRINGS) {
        if (!json_object_is_type(given, json_type_string))
            return wrong_type(given, place, "a string", error);
        *ret_value = doc_new_string(json_object_get_string(given));
    } else if (type == KEY_BOOL) {
        if (!json_object_is_type(given, json_type_boolean))
            return wrong_type(given, place, "true or false", error);
        *ret_value = json_object_get(given);
    } else {
        if (!is_count(given))
            return wrong_type(given, place, "a whole number, 0 or more", error);
        if (type == KEY_INTS && json_object_get_int64(given) >= LIMIT_CPUS)
            return error_set(error, -E2BIG, "key \"%s\": past the limit of %d CPUs", place,
                             LIMIT_CPUS);
        *ret_value = json_object_is_type(given, json_type_int)
                         ? json_object_get(given)
                         : json_object_new_int64(json_object_get_int64(given));
    }
    return 0;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the key tables
static int take_list(const struct key *key, json_object *given, const char *place,
                     struct error *error, json_object **ret_list)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();

    if (!json_object_is_type(given, json_type_array))
        return wrong_type(given, place, "a list", error);
    for (size_t i = 0; i < doc_length(given); i++) {
        json_object *item = NULL;
        int r = key->type == KEY_RECORDS
                    ? take_record(key->members, doc_at(given, i), TEXT("%s[%zu]", place, i), error,
                                  &item)
                    : take_scalar(key->type, doc_at(given, i), place, error, &item);

        if (r < 0 || (r = doc_append(list, item)) < 0)
            return r;
    }
    *ret_list = steal(list);
    return 0;
}

static int take_counts(json_object *given, const char *place, struct error *error,
                       json_object **ret_counts)
{
    cleanup(doc_freep) json_object *counts = json_object_new_object();

    if (!json_object_is_type(given, json_type_object))
        return wrong_type(given, place, "an object", error);
    json_object_object_foreach (given, name, value) {
        json_object *count = NULL;
        char safe_name[TEXT_SIZE];

        TEXT_COPY(safe_name, name);
        int r =
            take_scalar(KEY_INT, value, place, error, &count) ?: doc_set(counts, safe_name, count);
        if (r < 0)
            return r;
    }
    *ret_counts = steal(counts);
    return 0;
}

static json_object *new_default(const struct key *key)
{
    int64_t number = 0;

    switch (key->type) {
    case KEY_STRING:
        return json_object_new_string(key->fallback ?: "");
    case KEY_INT:
    case KEY_SIZE:
        parse_int(key->fallback ?: "0", &number);
        return json_object_new_int64(number);
    case KEY_BOOL:
        return json_object_new_boolean(false);
    default:
        return json_object_new_array();
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static int take_record(const struct key *table, json_object *given, const char *place,
                       struct error *error, json_object **ret_record)
{
    cleanup(doc_freep) json_object *record = json_object_new_object();

    if (!json_object_is_type(given, json_type_object))
        return wrong_type(given, place, "an object", error);
    for (const struct key *key = table; key->name; key++) {
        json_object *member = key->flags & KEY_DERIVED ? NULL : doc_get(given, key->name);
        json_object *value = NULL;
        int r = 0;

        if (!member && (key->flags & KEY_OPTIONAL))
            continue;

        const char *name = TEXT("%s%s%s", place, *place ? "." : "", key->name);
        if (!member)
            value = new_default(key);
        else if (key->type == KEY_COUNTS)
            r = take_counts(member, name, error, &value);
        else if (key->type >= KEY_STRINGS)
            r = take_list(key, member, name, error, &value);
        else
            r = take_scalar(key->type, member, name, error, &value);
        if (r < 0 || (r = doc_set(record, key->name, value)) < 0)
            return r;
    }
    *ret_record = steal(record);
    return 0;
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(record_id(*(json_object *const *)a), record_id(*(json_object *const *)b));
}

static int check_values(json_object *profile, struct error *error)
{
    if (doc_int(profile, "n_logical") > LIMIT_CPUS)
        return error_set(error, -E2BIG, "key \"n_logical\": past the limit of %d CPUs", LIMIT_CPUS);
    if (thermal_state_parse(doc_string(profile, "thermal_state")) < 0)
        return wrong_type(doc_get(profile, "thermal_state"), "thermal_state",
                          "unknown, nominal, warm, hot or critical", error);

    const char *accelerator = doc_string(profile, "accelerator");
    if (!classify_is_accelerator_name(accelerator))
        return wrong_type(doc_get(profile, "accelerator"), "accelerator",
                          "ai_card:VENDOR, npu:VENDOR or one of " MAIN_DEVICE_NAMES, error);

    size_t parts = doc_length(doc_get(profile, "gpu_capability"));
    if (parts != 0 && parts != 2)
        return wrong_type(doc_get(profile, "gpu_capability"), "gpu_capability", "[major, minor]",
                          error);
    return 0;
}

/* What a file from vLLM-Omni, or one written by hand, does not have. */
static int fill_gaps(json_object *profile, json_object *facts)
{
    int r = doc_set_string(profile, "arch", profile_arch_name(doc_string(profile, "arch")));

    if (!doc_get(facts, "cpu_flags_common"))
        keep_error(&r,
                   doc_set(profile, "cpu_flags_common", doc_copy(doc_get(profile, "cpu_flags"))));
    if (doc_int(profile, "numa_nodes") < 1)
        keep_error(&r, doc_set_int(profile, "numa_nodes", 1));
    DOC_FOREACH (accelerator, profile_devices(profile))
        if (doc_is(accelerator, "id", ""))
            keep_error(
                &r, doc_set_string(accelerator, "id", TEXT("override-%04zu", accelerator_index)));
    json_object_array_sort(profile_devices(profile), compare_ids);
    return r;
}

/* Events and exports tell devices apart by their ids. The list is sorted. */
static int check_ids(json_object *profile, struct error *error)
{
    const char *last = NULL;

    DOC_FOREACH (accelerator, profile_devices(profile)) {
        if (doc_is(accelerator, "id", last))
            return error_set(error, -EINVAL, "key \"accelerators\": has the id \"%s\" twice", last);
        last = record_id(accelerator);
    }
    return 0;
}

static int derive_big_cpus(json_object *profile)
{
    struct cpuset big = doc_cpuset(doc_at(doc_get(profile, "clusters"), 0), "cpus");

    if (cpuset_count(&big) == 0)
        for (int64_t cpu = 0; cpu < doc_int(profile, "n_logical"); cpu++)
            cpuset_add(&big, cpu);
    return doc_set(profile, "big_cpus", doc_new_cpuset(&big));
}

int profile_derive(json_object *profile)
{
    json_object_array_sort(profile_devices(profile), compare_ids);
    return doc_set_string(profile, "hardware_class", classify_profile(profile))
               ?: tags_derive(profile);
}

int profile_complete(json_object *facts, struct error *error, json_object **ret_profile)
{
    cleanup(doc_freep) json_object *profile = NULL;

    if (!json_object_is_type(facts, json_type_object))
        return error_set(error, -EINVAL, "a profile is a JSON object, not %.40s",
                         doc_format(facts) ?: "?");
    if (doc_length(profile_devices(facts)) > LIMIT_ACCELERATORS)
        return error_set(error, -E2BIG, "key \"accelerators\": past the limit of %d accelerators",
                         LIMIT_ACCELERATORS);

    int r = take_record(profile_keys, facts, "", error, &profile);
    if (r < 0 || (r = check_values(profile, error)) < 0)
        return r;

    keep_error(&r, doc_set_int(profile, "schema_version", SCHEMA_VERSION));
    keep_error(&r, fill_gaps(profile, facts));
    keep_error(&r, derive_big_cpus(profile));
    keep_error(&r, doc_set_string(profile, "hardware_class", classify_profile(profile)));
    if (r < 0 || (profile_is_override(profile) && (r = check_ids(profile, error)) < 0) ||
        (r = tags_derive(profile)) < 0)
        return r;
    *ret_profile = steal(profile);
    return 0;
}

int profile_parse(const char *text, struct error *error, json_object **ret_profile)
{
    cleanup(doc_freep) json_object *facts = NULL;

    int r = doc_parse(text, error, &facts);
    return r < 0 ? r : profile_complete(facts, error, ret_profile);
}

static int parse_file(const char *text, const char *override_path, struct error *error,
                      json_object **ret_profile)
{
    cleanup(doc_freep) json_object *facts = NULL;

    int r = doc_parse(text, error, &facts);
    if (r < 0 || !json_object_is_type(facts, json_type_object))
        return r ?: profile_complete(facts, error, ret_profile);
    if (profile_is_foreign(facts))
        return error_set(error, -EINVAL,
                         "not a profile: it has no key that describes a machine, such as \"arch\" "
                         "or \"accelerators\". Save one with: hwprobectl profile");
    if (override_path) {
        /* Own tags are this machine's configuration, not a fact about the other one. */
        json_object_object_del(facts, "tag_definitions");
        json_object_object_del(facts, "held_tags");
        r = doc_set_string(facts, "source", TEXT("override:%s", override_path));
    }
    return r ?: profile_complete(facts, error, ret_profile);
}

static int load(const char *path, bool as_override, struct error *error, json_object **ret_profile)
{
    cleanup(freep) char *text = NULL;

    int r = file_read_text(path, LIMIT_FILE, error, &text);
    if (r < 0)
        return r;

    r = parse_file(text, as_override ? path : NULL, error, ret_profile);
    return r < 0 ? error_set(error, r, "%s: %s", path, error_text(error, r)) : 0;
}

int profile_load(const char *path, struct error *error, json_object **ret_profile)
{
    return load(path, false, error, ret_profile);
}

int profile_load_override(const char *path, struct error *error, json_object **ret_profile)
{
    return load(path, true, error, ret_profile);
}

static void drop_volatile(const struct key *table, json_object *record)
{
    for (const struct key *key = table; key->name; key++)
        if (key->flags & KEY_VOLATILE)
            json_object_object_del(record, key->name);
}

json_object *profile_without_volatile(json_object *profile)
{
    json_object *copy = doc_copy_records(profile);

    if (!copy)
        return NULL;
    drop_volatile(profile_keys, copy);
    DOC_FOREACH (accelerator, profile_devices(copy))
        drop_volatile(accelerator_keys, accelerator);
    return copy;
}

void profile_keep_if_same(json_object **profile, json_object *old)
{
    int64_t available = doc_int(*profile, "ram_available_bytes");

    if (old && *profile && doc_set_int(old, "ram_available_bytes", available) == 0 &&
        json_object_equal(old, *profile))
        doc_replace(profile, json_object_get(old));
}

json_object *profile_find_device(json_object *profile, const char *id)
{
    json_object *devices = profile_devices(profile);

    for (size_t low = 0, high = doc_length(devices); low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(id, record_id(doc_at(devices, middle)));

        if (order == 0)
            return doc_at(devices, middle);
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

int profile_derive_changed(json_object *changed, json_object *original)
{
    cleanup(doc_freep) json_object *ours = doc_copy(original);
    cleanup(strv_clear) struct strv tags = { 0 }, known = { 0 };

    int r = ours ? tags_derive(ours) ?: tags_known(ours, &known) : -ENOMEM;
    if (r < 0 || (r = profile_derive(changed) ?: doc_strings(doc_get(changed, "tags"), &tags)) < 0)
        return r;

    DOC_FOREACH (tag, doc_get(original, "tags"))
        if (!strv_contains(&known, json_object_get_string(tag)))
            keep_error(&r, strv_add(&tags, json_object_get_string(tag)));
    strv_sort_unique(&tags);
    return r ?: doc_set(changed, "tags", doc_new_strings(&tags));
}
