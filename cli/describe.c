#include "cli/cli.h"

/* The names are those that conditions use. */
static const struct {
    const char *name;
    const char *key;
} fields[] = {
    { "class", "hardware_class" },    { "arch", "arch" },
    { "host_os", "host_os" },         { "cores", "n_physical" },
    { "n_logical", "n_logical" },     { "ram", "ram_total_bytes" },
    { "accelerator", "accelerator" }, { "gpu_mem", "gpu_mem_bytes" },
    { "thermal", "thermal_state" },
};

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *profile = NULL, *summary = json_object_new_object();

    int r = cli_get_profile(cli, &profile);
    FOREACH (field, fields)
        r = r ?: doc_set(summary, field->name, json_object_get(doc_get(profile, field->key)));
    if (r < 0)
        return cli_error(cli, r);
    if (cli->json)
        return cli_print_json(cli, summary);

    FOREACH (field, fields) {
        char *value = TEXT("%s", json_object_get_string(doc_get(summary, field->name)));

        /* A loaded profile can hold any text, and the line must still split at its spaces. */
        for (char *space; (space = strchr(value, ' '));)
            *space = '_';
        printf("%s%s=%s", field == fields ? "" : " ", field->name, value);
    }
    putchar('\n');
    return EXIT_SUCCESS;
}

const struct verb verb_describe = { "describe", run, .skip_windows = true };
