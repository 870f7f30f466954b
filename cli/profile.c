#include "cli/cli.h"

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *profile = NULL;

    int r = cli_get_profile(cli, &profile);
    return r < 0 ? cli_error(cli, r) : cli_print_json(cli, profile);
}

const struct verb verb_profile = { "profile", run };
