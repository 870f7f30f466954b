#include "client/acknowledge.h"

#include "cli/cli.h"
#include "model/config_devices.h"
#include "model/health.h"
#include "model/profile.h"

/* Or the silence would pass for a clean bill of health. */
static void say_what_stays(struct cli *cli, const char *id)
{
    cleanup(doc_freep) json_object *profile = NULL, *findings = NULL;

    if (cli_get_profile(cli, &profile) == 0)
        findings = health_list_findings(profile);
    DOC_FOREACH (finding, findings)
        if (streq(id, "all") || device_name_is(id, doc_string(finding, "subject")) ||
            device_name_is(
                id,
                doc_string(profile_find_device(profile, doc_string(finding, "subject")), "uuid")))
            cli_say("%s on %s was not cleared: the hardware still reports it",
                    doc_string(finding, "code"), doc_string(finding, "subject"));
}

static int run(struct cli *cli)
{
    const char *id = cli->arguments.items[0];

    if (cli_option(cli, "root") || cli_option(cli, "profile") || cli_option(cli, "local"))
        return cli_misuse(cli, "acknowledge talks to hwprobed, which alone remembers findings");

    int cleared = acknowledge_findings(cli->context, id);
    if (cleared < 0)
        return cli_error(cli, cleared);
    cli_say("cleared %d finding%s", cleared, cleared == 1 ? "" : "s");
    say_what_stays(cli, id);
    return EXIT_SUCCESS;
}

const struct verb verb_acknowledge = {
    "acknowledge",
    "ID|all",
    "clear the findings that need acknowledging (root)",
    run,
    .least_arguments = 1,
    .most_arguments = 1,
    .skip_windows = true,
};
