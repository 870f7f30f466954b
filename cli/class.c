#include "cli/cli.h"

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *value = NULL;
    cleanup(freep) char *name = NULL;

    int r = hwprobe_get_class(cli->context, &name);
    cli_say_warnings(cli);
    if (r < 0)
        return cli_error(cli, r);

    value = doc_new_string(name);
    if (cli->json || !value)
        return cli_print_json(cli, value);
    puts(json_object_get_string(value));
    return EXIT_SUCCESS;
}

const struct verb verb_class = { "class", run };
