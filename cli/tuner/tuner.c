#include "cli/tuner/tuner.h"
#include "cli/help.h"
#include "cli/phrases.h"

static const struct tuner_verb {
    const char *name;
    const char *usage;
    size_t least_arguments, most_arguments;
    int (*run)(struct cli *cli, char **arguments, size_t count);
} commands[] = {
    { "check", "FILE", 1, 1, tuner_check },
    { "explain", "FILE COLLECTIVE SIZE --ranks N --nodes N [--pipe-ops N] [--reg-buff 0|1]", 3, 3,
      tuner_explain },
    { "env", "[DIR]", 0, 1, tuner_env },
};

static bool has_explain_option(const struct cli *cli)
{
    STRV_FOREACH (option, &cli->options)
        if (text_has_word(PHRASE(help_options, cli->verb),
                          TEXT("%.*s=", (int)strcspn(option, "="), option)))
            return true;
    return false;
}

static int run(struct cli *cli)
{
    char **words = cli->arguments.items;
    size_t count = cli->arguments.count - 1;

    FOREACH (command, commands) {
        if (!streq(command->name, words[0]))
            continue;
        if (count < command->least_arguments || count > command->most_arguments ||
            (command->run != tuner_explain && has_explain_option(cli)))
            return cli_misuse(cli, "usage: hwprobectl tuner %s %s", command->name, command->usage);
        return command->run(cli, words + 1, count);
    }
    return cli_misuse(cli, "the commands of tuner are check, explain and env, not \"%s\"",
                      words[0]);
}

const struct verb verb_tuner = { "tuner",
                                 run,
                                 .least_arguments = 1,
                                 .most_arguments = SIZE_MAX,
                                 .skip_sensors = true,
                                 .skip_windows = true };
