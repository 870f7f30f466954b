/*
 * Short ways to read and build JSON documents.
 *
 * Readers accept NULL, and give "", 0, false or NULL for a key that is missing or of another type.
 * Writers repair strings (see text_copy) and return 0 or -ENOMEM, so that a run of them can be
 * joined with keep_error(). They own the value that they are given, also when they fail.
 */
#pragma once

#include <json.h>

#include "util/cpuset.h"
#include "util/error.h"
#include "util/strv.h"

/* The documented limits on what a document describes. */
enum {
    LIMIT_ACCELERATORS = 1024,
    LIMIT_SENSORS = 4096,
    LIMIT_CPUINFO = 64 * MIB,
    LIMIT_DEPTH = 32,
    LIMIT_CONDITION = 4 * KIB,
};

static inline void doc_freep(json_object **doc)
{
    json_object_put(*doc);
}

/* Puts `value` in *slot and releases what was there. */
static inline void doc_replace(json_object **slot, json_object *value)
{
    json_object_put(*slot);
    *slot = value;
}

json_object *doc_get(json_object *doc, const char *key);
const char *doc_string(json_object *doc, const char *key);
int64_t doc_int(json_object *doc, const char *key);
bool doc_bool(json_object *doc, const char *key);
bool doc_is(json_object *doc, const char *key, const char *value);

size_t doc_length(json_object *array);
json_object *doc_at(json_object *array, size_t index);
#define DOC_FOREACH(item, array)                                                                   \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                   \
        for (json_object *item##_array = (array), *(item);                                         \
             ((item) = doc_at(item##_array, item##_index)); item##_index++)

/* Whether the array, or the one under `key`, holds this string. */
bool doc_has(json_object *array, const char *value);
bool doc_lists(json_object *doc, const char *key, const char *value);

/* The first object in `array` whose `key` is `value`, or NULL. */
json_object *doc_find(json_object *array, const char *key, const char *value);

/* Adds the strings in an array to a list. 0 or -ENOMEM. */
int doc_strings(json_object *array, struct strv *list);

/* The numbers in the array under `key`. */
struct cpuset doc_cpuset(json_object *doc, const char *key);

/* These give NULL without memory. */
json_object *doc_new_string(const char *text);
json_object *doc_new_strings(const struct strv *list);
json_object *doc_new_words(const char *words);
json_object *doc_new_cpuset(const struct cpuset *set);
json_object *doc_copy(json_object *doc);
/* Shares all but the objects and the lists of them, to save memory. Both must stay in one thread.
 */
json_object *doc_copy_records(json_object *doc);

int doc_set(json_object *doc, const char *key, json_object *value);
int doc_set_string(json_object *doc, const char *key, const char *value);
int doc_set_int(json_object *doc, const char *key, int64_t value);
int doc_set_bool(json_object *doc, const char *key, bool value);
int doc_append(json_object *array, json_object *value);

/* Appends to the list under `key`, which is made if there is none. */
int doc_append_to(json_object *doc, const char *key, json_object *value);

/* The same with a new object, which it returns. NULL without memory. */
json_object *doc_append_record(json_object *doc, const char *key);

/* These leave the key out when the value is unknown: NULL, "", not above 0, or absurd. */
int doc_set_known_string(json_object *doc, const char *key, const char *value);
int doc_set_known_int(json_object *doc, const char *key, int64_t value);

/* One JSON value and nothing after it. `error` gives the line and column, unless NULL. */
int doc_parse(const char *text, struct error *error, json_object **ret_doc);

/* A cache that we wrote ourselves, or NULL if it is missing or broken. */
json_object *doc_load(const char *path);

/* On one line. Owned by `doc`, until it changes or is formatted again. NULL without memory. */
const char *doc_format(json_object *doc);

/* Indented, with lists of plain values kept on one line, and a final newline. The caller frees. */
char *doc_format_pretty(json_object *doc);

/* The keys that nearly every reader of a profile needs. Each takes NULL too. */

static inline json_object *profile_devices(json_object *profile)
{
    return doc_get(profile, "accelerators");
}

static inline json_object *profile_nics(json_object *profile)
{
    return doc_get(profile, "nics");
}

static inline bool port_is_active(json_object *port)
{
    return doc_is(port, "state", "active") || doc_is(port, "state", "active_defer");
}

/* It is for jobs, and one of its ports is active. */
static inline bool nic_is_active(json_object *nic)
{
    DOC_FOREACH (port, doc_get(nic, "ports"))
        if (port_is_active(port))
            return doc_bool(nic, "for_jobs");
    return false;
}

/* Of an accelerator, a reading or a sensor. */
static inline const char *record_id(json_object *record)
{
    return doc_string(record, "id");
}

/* The record in `list` that is about the same thing as `other`, or NULL. */
static inline json_object *records_match(json_object *list, json_object *other)
{
    return doc_find(list, "id", record_id(other));
}

static inline bool accelerator_is_usable(json_object *device)
{
    return doc_bool(device, "usable");
}

static inline bool accelerator_is_from(json_object *device, const char *vendor)
{
    return doc_is(device, "vendor", vendor);
}

static inline bool accelerator_is_kind(json_object *device, const char *kind)
{
    return doc_is(device, "kind", kind);
}

static inline bool accelerator_has_api(json_object *device, const char *api)
{
    return doc_lists(device, "apis", api);
}

/* NULL if it has none. */
static inline const char *accelerator_main_api(json_object *device)
{
    return json_object_get_string(doc_at(doc_get(device, "apis"), 0));
}
