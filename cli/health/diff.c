#include "cli/cli.h"
#include "model/profile.h"

enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

/* Beside the volatile keys: states, wording, settings, and what follows from other keys. */
#define PASSING_KEYS                                                                               \
    "source tags tag_definitions held_tags config_errors power_supply health findings unchecked "  \
    "reason hint route big_cpus dtypes"

/* For any other optional key, to be absent is to be unknown, as of a card that was asleep. */
#define MISSED_KEYS "driver apis nodes reason_code cause peers"

/* The memory that a kernel keeps for itself differs a little from boot to boot. */
static bool is_same_size(int64_t old, int64_t new)
{
    return MAX(old, new) - MIN(old, new) <= MAX(old, new) / 500;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the key tables
static bool is_same(const struct key *key, json_object *old, json_object *new)
{
    if ((key->flags & KEY_VOLATILE) || text_has_word(PASSING_KEYS, key->name))
        return true;
    if (!old || !new)
        return old == new || !text_has_word(MISSED_KEYS, key->name);
    if (key->type == KEY_SIZE)
        return is_same_size(json_object_get_int64(old), json_object_get_int64(new));
    if (key->type != KEY_RECORDS)
        return json_object_equal(old, new);

    DOC_FOREACH (record, old)
        for (const struct key *member = key->members; member->name; member++)
            if (!is_same(member, doc_get(record, member->name),
                         doc_get(doc_at(new, record_index), member->name)))
                return false;
    return doc_length(old) == doc_length(new);
}

static int add(json_object *changes, const char *subject, const char *key, json_object *old,
               json_object *new)
{
    json_object *change = json_object_new_object();
    int r = doc_set_string(change, "subject", subject) ?: doc_set_string(change, "key", key);

    if (old)
        keep_error(&r, doc_set(change, "old", json_object_get(old)));
    if (new)
        keep_error(&r, doc_set(change, "new", json_object_get(new)));
    return keep_error(&r, doc_append(changes, change));
}

/* A card's name and the main device's summary are only as good as what could be read just then. */
static bool follows_from_others(const struct key *key, json_object *record)
{
    if (streq(key->name, "name"))
        return doc_get(record, "pci_id");
    return key->members == accelerator_keys ||
           (doc_length(profile_devices(record)) &&
            (startswith(key->name, "gpu_") || startswith(key->name, "supports_")));
}

static int compare(json_object *changes, const char *subject, const struct key *table,
                   json_object *old, json_object *new)
{
    int r = 0;

    if (!old || !new)
        return add(changes, subject, "accelerator", doc_get(old, "name"), doc_get(new, "name"));
    for (const struct key *key = table; key->name; key++)
        if (!follows_from_others(key, old) &&
            !is_same(key, doc_get(old, key->name), doc_get(new, key->name)))
            keep_error(&r, add(changes, subject, key->name, doc_get(old, key->name),
                               doc_get(new, key->name)));
    return r;
}

static int compare_profiles(json_object *changes, json_object *old, json_object *new)
{
    json_object *before = profile_devices(old), *after = profile_devices(new);
    int r = changes ? compare(changes, "machine", profile_keys, old, new) : -ENOMEM;

    DOC_FOREACH (device, before) {
        const char *id = record_id(device);

        keep_error(&r, compare(changes, id, accelerator_keys, device, doc_find(after, "id", id)));
    }
    DOC_FOREACH (device, after)
        if (!records_match(before, device))
            keep_error(&r, compare(changes, record_id(device), NULL, NULL, device));
    return r;
}

static void print_side(char sign, json_object *change, const char *side)
{
    json_object *value = doc_get(change, side);

    if (value)
        printf("%c %s %s: %s\n", sign, doc_string(change, "subject"), doc_string(change, "key"),
               (json_object_is_type(value, json_type_string) ? json_object_get_string(value)
                                                             : doc_format(value))
                   ?: "?");
}

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *old = NULL, *new = NULL, *changes = json_object_new_array();
    const struct strv *files = &cli->arguments;

    int r = profile_load(files->items[0], &cli->error, &old)
                ?: files->count > 1 ? profile_load(files->items[1], &cli->error, &new)
                                    : cli_get_profile(cli, &new);
    if (r < 0 || (r = compare_profiles(changes, old, new)) < 0)
        return cli_error(cli, r);

    if (cli->json && cli_print_json(cli, changes) != EXIT_SUCCESS)
        return EXIT_TROUBLE;
    DOC_FOREACH (change, cli->json ? NULL : changes) {
        print_side('-', change, "old");
        print_side('+', change, "new");
    }
    return doc_length(changes) ? EXIT_DIFFERENT : EXIT_SUCCESS;
}

const struct verb verb_diff = {
    "diff",
    "OLD.json [NEW.json]",
    "compare two profiles; exit 0 if nothing, 1 if something",
    run,
    .least_arguments = 1,
    .most_arguments = 2,
    .trouble = EXIT_TROUBLE,
    .skip_sensors = true,
};
