#include "cli/fleet/odd.h"

#include <stdio.h>

#include "cli/fleet/facts.h"
#include "cli/phrases.h"
#include "util/number.h"
#include "util/text.h"

struct machine_value {
    json_object *value; /* NULL for absent */
    size_t machine;
    int64_t order; /* equal for equal values; for a size, the size */
};

struct comparison {
    json_object *machines, *list;
    bool has_golden;
    struct machine_value *values;
    size_t count;
};

/* Firmware and kernel keep a little more or less of RAM, and unevenly over its nodes. */
static bool is_alike(const char *key, int64_t a, int64_t b)
{
    int64_t share = startswith(key, "numa.") ? 50 : 200;

    return a == b || (endswith(key, "_bytes") && MAX(a, b) - MIN(a, b) <= MAX(a, b) / share);
}

static int by_order(const void *first, const void *second)
{
    const struct machine_value *a = first, *b = second;

    return COMPARE(a->order, b->order) ?: COMPARE(a->machine, b->machine);
}

/* Of the largest group of like values; on a tie, of the one that comes in an earlier file. */
static struct machine_value most_common(struct machine_value *values, size_t count, const char *key)
{
    size_t best = 0, best_size = 0;

    qsort(values, count, sizeof *values, by_order);
    for (size_t start = 0, end = 0; start < count; start++) {
        while (end < count && is_alike(key, values[start].order, values[end].order))
            end++;
        if (end - start > best_size ||
            (end - start == best_size && values[start].machine < values[best].machine)) {
            best = start;
            best_size = end - start;
        }
    }
    return values[best + (endswith(key, "_bytes") ? best_size / 2 : 0)];
}

/* A number that is the same for each use of `text`. */
static int64_t number_text(json_object *numbers, const char *text)
{
    if (!doc_get(numbers, text))
        doc_set_int(numbers, text, json_object_object_length(numbers) + 1);
    return doc_int(numbers, text);
}

static int64_t order_of(json_object *numbers, json_object *value)
{
    if (json_object_is_type(value, json_type_string))
        return number_text(numbers, json_object_get_string(value));
    if (json_object_is_type(value, json_type_array))
        return (int64_t)((uintptr_t)value / 2); /* see facts_of() */
    return value ? json_object_get_int64(value) : -1;
}

/* Unlike doc_set, it takes NULL for null, and does not own the value. */
static int set_value(json_object *record, const char *key, json_object *value)
{
    return value ? doc_set(record, key, json_object_get(value))
           : json_object_object_add(record, key, NULL) ? -ENOMEM
                                                       : 0;
}

/* `records` has each machine's facts of the subject, or NULL. `is_noun` asks who has it at all. */
static int judge_key(struct comparison *comparison, const char *subject, const char *key,
                     bool is_noun, json_object *const *records)
{
    cleanup(doc_freep) json_object *numbers = json_object_new_object();
    cleanup(doc_freep) json_object *odd = json_object_new_object();
    bool absence_counts = fact_absence_counts(key);
    size_t count = 0;
    int r = numbers && odd ? 0 : -ENOMEM;

    for (size_t i = 0; r == 0 && i < comparison->count; i++) {
        json_object *value = doc_get(records[i], key);

        if (value || is_noun || (absence_counts && records[i]))
            comparison->values[count++] =
                (struct machine_value){ value, i, is_noun ? !!value : order_of(numbers, value) };
    }
    if (!count || (comparison->has_golden && comparison->values[0].machine != 0))
        return r;

    struct machine_value usual = comparison->has_golden
                                     ? comparison->values[0]
                                     : most_common(comparison->values, count, key);
    for (const struct machine_value *item = comparison->values; item < comparison->values + count;
         item++)
        if (!is_alike(key, item->order, usual.order))
            keep_error(
                &r, set_value(odd, doc_string(doc_at(comparison->machines, item->machine), "file"),
                              item->value));
    if (r < 0 || !json_object_object_length(odd))
        return r;

    json_object *entry = json_object_new_object();
    return doc_append(comparison->list, entry) ?: doc_set_string(entry, "subject", subject)
        ?: doc_set_string(entry, "key", key) ?: set_value(entry, "usual", usual.value)
        ?: doc_set(entry, "odd", steal(odd));
}

static int judge_subject(struct comparison *comparison, const char *subject, const char *noun,
                         json_object *const *records)
{
    cleanup(doc_freep) json_object *seen = json_object_new_object();
    int r = doc_set_bool(seen, "id", true);

    for (size_t i = 0; r == 0 && i < comparison->count; i++) {
        if (!records[i])
            continue;
        json_object_object_foreach (records[i], key, value)
            if (value && !doc_get(seen, key))
                keep_error(&r,
                           doc_set_bool(seen, key, true)
                               ?: judge_key(comparison, subject, key, streq(key, noun), records));
    }
    return r;
}

/* The list of a machine with the usual number of devices, and among those the usual addresses. */
static json_object *find_typical(struct comparison *comparison, const char *key)
{
    cleanup(doc_freep) json_object *numbers = json_object_new_object();
    size_t count = 0;

    if (comparison->has_golden || !numbers)
        return doc_get(doc_at(comparison->machines, 0), key);
    DOC_FOREACH (machine, comparison->machines)
        comparison->values[machine_index] =
            (struct machine_value){ doc_get(machine, key), machine_index,
                                    (int64_t)doc_length(doc_get(machine, key)) };

    int64_t usual = most_common(comparison->values, comparison->count, key).order;
    for (size_t i = 0; i < comparison->count; i++) {
        struct machine_value item = comparison->values[i];
        char ids[4 * TEXT_SIZE] = "";

        if (item.order != usual)
            continue;
        DOC_FOREACH (device, item.value)
            text_append(ids, sizeof ids, " ", record_id(device));
        item.order = number_text(numbers, ids);
        comparison->values[count++] = item;
    }
    return most_common(comparison->values, count, key).value;
}

static bool is_same_model(json_object *a, json_object *b)
{
    return a && b && streq(doc_string(a, "pci_id"), doc_string(b, "pci_id"));
}

/* A record may be other machines' too, so this replaces it. */
static int set_id(json_object *devices, size_t index, const char *id)
{
    cleanup(doc_freep) json_object *copy = json_object_new_object();
    int r = 0;

    json_object_object_foreach (doc_at(devices, index), key, value)
        keep_error(&r, doc_set(copy, key, json_object_get(value)));
    r = r ?: doc_set_string(copy, "id", id);
    return r ?: json_object_array_put_idx(devices, index, steal(copy)) ? -ENOMEM : 0;
}

/* Like machines may have their devices at other addresses. Gives them the ids of `typical`. */
static int rename_devices(json_object *devices, json_object *typical)
{
    bool in_order = doc_length(devices) == doc_length(typical);
    int r = 0;

    DOC_FOREACH (device, devices)
        in_order &= is_same_model(device, doc_at(typical, device_index));
    DOC_FOREACH (device, devices) {
        json_object *same =
            in_order ? doc_at(typical, device_index) : records_match(typical, device);

        DOC_FOREACH (other, same ? NULL : typical)
            if (!same && is_same_model(device, other) && !records_match(devices, other))
                same = other;
        if (same && !doc_is(device, "id", record_id(same)))
            keep_error(&r, set_id(devices, device_index, record_id(same)));
    }
    return r;
}

static int judge_list(struct comparison *comparison, const struct subject_list *list,
                      json_object **records)
{
    cleanup(strv_clear) struct strv ids = { 0 };
    json_object *typical = find_typical(comparison, list->key);
    int r = 0;

    DOC_FOREACH (machine, comparison->machines) {
        keep_error(&r, rename_devices(doc_get(machine, list->key), typical));
        DOC_FOREACH (device, doc_get(machine, list->key))
            keep_error(&r, strv_add(&ids, record_id(device)));
    }
    strv_sort_unique(&ids);
    STRV_FOREACH (id, &ids) {
        DOC_FOREACH (machine, comparison->machines)
            records[machine_index] = doc_find(doc_get(machine, list->key), "id", id);
        keep_error(&r, judge_subject(comparison, id, list->noun, records));
    }
    return r;
}

int odd_find(json_object *machines, bool has_golden, json_object **ret_list)
{
    size_t count = doc_length(machines);
    cleanup(doc_freep) json_object *list = json_object_new_array();
    cleanup(freep) struct machine_value *values = calloc(count + 1, sizeof *values);
    cleanup(freep) json_object **records = calloc(count + 1, sizeof(json_object *));
    struct comparison comparison = { machines, list, has_golden, values, count };

    if (!list || !values || !records)
        return -ENOMEM;
    DOC_FOREACH (machine, machines)
        records[machine_index] = doc_get(machine, "machine");

    int r = judge_subject(&comparison, "machine", NULL, records);
    FOREACH (devices, subject_lists)
        r = r ?: count ? judge_list(&comparison, devices, records) : 0;
    if (r == 0)
        *ret_list = steal(list);
    return r;
}

static void append_lacking(char *buffer, const char *sign, json_object *list, json_object *other)
{
    cleanup(strv_clear) struct strv others = { 0 };

    doc_strings(other, &others);
    DOC_FOREACH (item, list)
        if (!strv_contains(&others, json_object_get_string(item)))
            text_append(buffer, TEXT_SIZE, " ", TEXT("%s%s", sign, json_object_get_string(item)));
}

/* Of a list of words, only what it has more and less than `usual`. */
static const char *phrase_value(char *buffer, const char *key, json_object *value,
                                json_object *usual)
{
    if (json_object_is_type(doc_at(usual, 0), json_type_string) && doc_length(value)) {
        append_lacking(buffer, "-", usual, value);
        append_lacking(buffer, "+", value, usual);
    } else if (value && endswith(key, "_bytes")) {
        int64_t more = json_object_get_int64(value) - json_object_get_int64(usual);

        text_format(buffer, TEXT_SIZE, "%s%s", FORMAT_SIZE(json_object_get_int64(value)),
                    usual ? TEXT(" (%s %s)", FORMAT_SIZE(llabs(more)), more < 0 ? "less" : "more")
                          : "");
    }
    if (*buffer)
        return buffer;
    return !value ? "none"
                  : text_format(buffer, TEXT_SIZE, "%.200s",
                                json_object_is_type(value, json_type_string)
                                    ? json_object_get_string(value)
                                    : doc_format(value) ?: "?");
}

static bool says_the_same(json_object *a, json_object *b)
{
    return doc_is(a, "key", doc_string(b, "key")) &&
           json_object_equal(doc_get(a, "usual"), doc_get(b, "usual")) &&
           json_object_equal(doc_get(a, "odd"), doc_get(b, "odd"));
}

/* An old driver is odd on each of a machine's cards, and is said once. */
void odd_print(json_object *list)
{
    DOC_FOREACH (entry, list) {
        json_object *usual = doc_get(entry, "usual");
        const char *key = doc_string(entry, "key");
        size_t before = 0, after = 0;

        DOC_FOREACH (other, list)
            if (!before && other != entry && says_the_same(entry, other))
                *(other_index < entry_index ? &before : &after) += 1;
        if (before)
            continue;
        printf("%s%s %s: usually %s\n", doc_string(entry, "subject"),
               after ? TEXT(" (and %zu more)", after) : "", key,
               PHRASE(phrase_value, key, usual, NULL));
        json_object_object_foreach (doc_get(entry, "odd"), file, value)
            printf("    %s: %s\n", file, PHRASE(phrase_value, key, value, usual));
    }
}
