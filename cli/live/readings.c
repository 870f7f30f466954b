#include "cli/live/table.h"
#include "cli/live/view.h"

static int run(struct cli *cli)
{
    cleanup(view_clear) struct view view = { cli };

    int r = view_sample_once(&view);

    if (r != EXIT_SUCCESS)
        return r;
    if (cli->json)
        return cli_print_json(cli, view.readings);
    r = view_says_none(&view) ? 0 : readings_print(view.readings, profile_devices(view.profile));
    return r < 0 ? cli_error(cli, r) : EXIT_SUCCESS;
}

const struct verb verb_readings = { "readings",
                                    run,
                                    .most_arguments = SIZE_MAX,
                                    .skip_sensors = true,
                                    .skip_windows = true,
                                    .takes_readings = true };
