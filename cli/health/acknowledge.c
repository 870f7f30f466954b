#include "cli/cli.h"
#include "client/admin.h"
#include "client/last_findings.h"
#include "model/health.h"

/* Silence would pass for a clean bill of health. Returns the exit status. */
static int say_what_stays(struct cli *cli, const char *id)
{
    cleanup(doc_freep) json_object *profile = NULL, *findings = NULL;
    int status = EXIT_SUCCESS;

    int r = cli_get_profile(cli, &profile);
    if (r < 0 || !(findings = health_list_findings(profile)))
        return cli_error(cli, r ?: -ENOMEM);

    json_object *nic = doc_find(profile_nics(profile), "name", id);
    DOC_FOREACH (finding, findings)
        if (finding_is_about(finding, nic ? record_id(nic) : id))
            status = cli_fail(cli,
                              "%s on %s was not cleared: the hardware still reports it; for what "
                              "to do, see: hwprobectl health",
                              doc_string(finding, "code"), doc_string(finding, "subject"));
    if (text_has_word("all " HEALTH_MACHINE, id) && doc_lists(profile, "unchecked", "state"))
        status = cli_fail(cli, "the state file cannot be written, so a restart would undo this; "
                               "see: journalctl -u hwprobed");
    return status;
}

/* The person behind root, for the history. */
static const char *invoking_user(void)
{
    const char *name = getenv("SUDO_USER");

    return name && *name ? name : getlogin() ?: "root";
}

static int run(struct cli *cli)
{
    const char *id = cli->arguments.items[0];

    if (cli_refuse_sources(cli, "talks to hwprobed, which alone remembers findings"))
        return EXIT_MISUSE;

    int cleared = admin_acknowledge(cli->context, id, invoking_user());
    int dropped = cleared == -EHOSTUNREACH && geteuid() == 0 ? last_findings_drop(id) : 0;
    if (dropped > 0)
        cli_say("hwprobed does not run; cleared %d of its last findings, until it starts again",
                dropped);
    else if (cleared < 0)
        return cli_error(cli, cleared);
    else
        cli_say("cleared %d finding%s", cleared, cleared == 1 ? "" : "s");
    return say_what_stays(cli, id);
}

const struct verb verb_acknowledge = { "acknowledge", run, .least_arguments = 1,
                                       .most_arguments = 1, .skip_windows = true };
