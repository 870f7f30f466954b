#include "cli/cli.h"
#include "cli/fleet/facts.h"
#include "cli/fleet/odd.h"
#include "cli/help.h"
#include "model/profile.h"

enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

/* The memory that a kernel keeps for itself differs a little from boot to boot. */
static bool is_same_size(int64_t old, int64_t new)
{
    return MAX(old, new) - MIN(old, new) <= MAX(old, new) / 500;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the key tables
static bool is_same(const struct key *key, json_object *old, json_object *new)
{
    if (!old || !new)
        return old == new || !fact_absence_counts(key->name);
    if (key->type == KEY_SIZE)
        return is_same_size(json_object_get_int64(old), json_object_get_int64(new));
    if (key->type != KEY_RECORDS)
        return json_object_equal(old, new);

    DOC_FOREACH (record, old)
        for (const struct key *member = key->members; member->name; member++)
            if (fact_is_compared(member, record) &&
                !is_same(member, doc_get(record, member->name),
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

static int compare(json_object *changes, const char *subject, const struct key *table,
                   json_object *old, json_object *new)
{
    int r = 0;

    for (const struct key *key = table; key->name; key++)
        if (fact_is_compared(key, old) &&
            !is_same(key, doc_get(old, key->name), doc_get(new, key->name)))
            keep_error(&r, add(changes, subject, key->name, doc_get(old, key->name),
                               doc_get(new, key->name)));
    return r;
}

static int compare_lists(json_object *changes, const struct subject_list *list, json_object *before,
                         json_object *after)
{
    int r = 0;

    DOC_FOREACH (old, before) {
        json_object *new = records_match(after, old);

        keep_error(&r, new ? compare(changes, record_id(old),
                                     key_find(profile_keys, list->key)->members, old, new)
                           : add(changes, record_id(old), list->noun, doc_get(old, "name"), NULL));
    }
    DOC_FOREACH (new, after)
        if (!records_match(before, new))
            keep_error(&r, add(changes, record_id(new), list->noun, NULL, doc_get(new, "name")));
    return r;
}

/* With no path, this machine's. */
static int load(struct cli *cli, const char *path, json_object **ret_profile)
{
    return path ? profile_load(path, &cli->error, ret_profile) : cli_get_profile(cli, ret_profile);
}

static int compare_two(struct cli *cli, json_object *changes)
{
    cleanup(doc_freep) json_object *old = NULL, *new = NULL;
    const struct strv *files = &cli->arguments;

    int r = load(cli, files->items[0], &old);
    r = r ?: load(cli, files->count > 1 ? files->items[1] : NULL, &new);
    r = r ?: compare(changes, "machine", profile_keys, old, new);
    FOREACH (list, subject_lists)
        r = r ?: compare_lists(changes, list, doc_get(old, list->key), doc_get(new, list->key));
    return r;
}

static int add_machine(struct cli *cli, const char *path, json_object *pool, json_object *machines)
{
    cleanup(doc_freep) json_object *profile = NULL;

    int r = load(cli, path, &profile);
    json_object *facts = r < 0 ? NULL : facts_of(profile, pool);
    return r ?: doc_append(machines, facts) ?: doc_set_string(facts, "file", path ?: "machine");
}

/* Among many, a file that is broken, as that of a node that was down, must not hide the rest. */
static int compare_alike(struct cli *cli, const char *golden, bool *has_skipped,
                         json_object **ret_list)
{
    cleanup(doc_freep) json_object *pool = json_object_new_object();
    cleanup(doc_freep) json_object *machines = json_object_new_array();

    int r = golden ? add_machine(cli, golden, pool, machines) : 0;
    if (r == 0 && !cli->arguments.count)
        r = add_machine(cli, NULL, pool, machines);
    STRV_FOREACH (path, &cli->arguments) {
        if (r < 0 || (r = add_machine(cli, path, pool, machines)) == 0 || r == -ENOMEM ||
            cli->arguments.count == 1)
            continue;
        cli_say("%s", cli_reason(cli, r));
        *has_skipped = true;
        r = 0;
    }
    return r ?: odd_find(machines, golden, ret_list);
}

static int add_odd(json_object *changes, json_object *list)
{
    int r = 0;

    DOC_FOREACH (entry, list) {
        json_object_object_foreach (doc_get(entry, "odd"), file, value)
            if (file)
                keep_error(&r, add(changes, doc_string(entry, "subject"), doc_string(entry, "key"),
                                   doc_get(entry, "usual"), value));
    }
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
    cleanup(doc_freep) json_object *odd = NULL, *changes = json_object_new_array();
    const char *golden = cli_option(cli, "like");
    bool of_many = cli->arguments.count + !!golden > 2, has_skipped = false;

    if (!golden && !cli->arguments.count)
        return help_refuse(cli, "give a file that `hwprobectl profile` saved");

    int r = !changes            ? -ENOMEM
            : golden || of_many ? compare_alike(cli, golden, &has_skipped, &odd)
                                : compare_two(cli, changes);
    if (r < 0 || (!of_many && (r = add_odd(changes, odd)) < 0))
        return cli_error(cli, r);

    json_object *answer = of_many ? odd : changes;
    if (cli->json && cli_print_json(cli, answer) != EXIT_SUCCESS)
        return EXIT_TROUBLE;
    if (!cli->json && of_many)
        odd_print(odd);
    DOC_FOREACH (change, cli->json ? NULL : changes) {
        print_side('-', change, "old");
        print_side('+', change, "new");
    }
    return has_skipped ? EXIT_TROUBLE : doc_length(answer) ? EXIT_DIFFERENT : EXIT_SUCCESS;
}

const struct verb verb_diff = { "diff", run, .most_arguments = SIZE_MAX, .trouble = EXIT_TROUBLE,
                                .skip_sensors = true };
