#include "cli/live/table.h"
#include "cli/live/view.h"

static int run(struct cli *cli)
{
    cleanup(view_clear) struct view view = { cli };

    /* Only a selector can ask about health, whose counters are most of a scan. */
    int r = (cli->arguments.count ? 0 : hwprobe_need_only(cli->context, "gpus readings"))
                ?: view_load_profile(&view);
    if (r < 0)
        return cli_error(cli, r);
    r = view_sample(&view);
    cli_say_warnings(cli);
    if (r < 0)
        return r == -EINVAL ? cli_misuse(cli, "%s", cli_reason(cli, r)) : cli_error(cli, r);
    if (cli->json)
        return cli_print_json(cli, view.readings);
    if (!doc_length(view.readings))
        cli_say(cli->arguments.count ? "no accelerator matches" : "no accelerators were found");
    r = readings_print(view.readings, profile_devices(view.profile));
    return r < 0 ? cli_error(cli, r) : EXIT_SUCCESS;
}

const struct verb verb_readings = {
    "readings",
    "[SELECTOR]",
    "each accelerator's load, memory, power and processes",
    run,
    .most_arguments = SIZE_MAX,
    .skip_sensors = true,
    .skip_windows = true,
    .takes_readings = true,
};
