#include "cli/cli.h"
#include "model/condition.h"
#include "model/keys.h"

static int refuse_key(struct cli *cli, json_object *profile, const char *name)
{
    cleanup(strv_clear) struct strv names = { 0 };
    int r = field_add_names(&names, OF_MACHINE);
    const char *key;

    if (strv_contains(&names, name) || key_find(profile_keys, name))
        return cli_fail(cli, "%s is unknown: this machine does not report it", name);
    for (size_t i = 0; (key = hwprobe_record_key(doc_record(profile), i)); i++)
        keep_error(&r, strv_add(&names, key));
    if (r < 0)
        return cli_error(cli, r);

    /* The usual word for it is nothing like ours. */
    const char *advice = STRV_SUGGEST(&names, strcasestr(name, "vram") ? "gpu_mem" : name);
    return cli_misuse(cli, "unknown key \"%s\"%s", name,
                      *advice ? advice : "; see: hwprobectl profile");
}

static bool holds_records(json_object *value)
{
    DOC_FOREACH (item, value)
        if (json_object_is_type(item, json_type_object) ||
            json_object_is_type(item, json_type_array))
            return true;
    return json_object_is_type(value, json_type_object);
}

static int run(struct cli *cli)
{
    const char *name = cli->arguments.items[0];
    const struct key *key = key_find(profile_keys, name);
    cleanup(doc_freep) json_object *profile = NULL;

    int r = hwprobe_need_only(cli->context, name) ?: cli_get_profile(cli, &profile);
    if (r < 0)
        return cli_error(cli, r);

    /* A newer daemon has keys that our table lacks. */
    cleanup(doc_freep) json_object *value = condition_value(profile, name);
    if (!value && key && !(key->flags & KEY_OPTIONAL))
        return cli_fail(
            cli, "the running hwprobed is too old to know \"%s\"; restart it, or add --local",
            name);
    if (!value)
        return refuse_key(cli, profile, name);
    if (cli->json || holds_records(value) || (key && key->type == KEY_RECORDS))
        return cli_print_json(cli, value);

    DOC_FOREACH (item, value)
        printf("%s%s", item_index ? " " : "", json_object_get_string(item));
    puts(json_object_is_type(value, json_type_array) ? "" : json_object_get_string(value));
    return EXIT_SUCCESS;
}

const struct verb verb_get = { "get", run, .least_arguments = 1, .most_arguments = 1 };
