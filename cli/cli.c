#include "cli/cli.h"

#include <stdarg.h>

#include "util/number.h"

void cli_say(const char *format, ...)
{
    char line[2048];
    va_list arguments;

    va_start(arguments, format);
    text_format_safely(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "hwprobectl: %s\n", line);
}

const char *cli_option(const struct cli *cli, const char *name)
{
    const char *prefix = TEXT("%s=", name), *value = NULL;

    STRV_FOREACH (option, &cli->options)
        value = startswith(option, prefix) ?: value;
    return value;
}

int cli_option_time(const struct cli *cli, const char *name, const char *least, const char *most,
                    uint64_t *usec)
{
    const char *text = cli_option(cli, name);
    uint64_t least_usec = 0, most_usec = UINT64_MAX;

    if (!text)
        return 0;
    parse_duration(least, &least_usec);
    parse_duration(most ?: "", &most_usec);
    if (parse_duration(text, usec) == 0 && *usec >= least_usec && *usec <= most_usec)
        return 0;
    return cli_misuse(cli, "--%s is a time from %s %s%s, such as 30 (seconds) or 2min, not \"%s\"",
                      name, least, most ? "to " : "up", most ?: "", text);
}

int cli_refuse_sources(const struct cli *cli, const char *why)
{
    static const char *const sources[] = { "root", "profile", "local" };

    FOREACH (source, sources)
        if (cli_option(cli, *source))
            return cli_misuse(cli, "%s %s; leave out --%s", cli->verb->name, why, *source);
    return 0;
}

int cli_cannot_run(const char *command, int r)
{
    enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

    cli_say("cannot run %s: %s", command, strerror(-r));
    return r == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

const char *cli_reason(const struct cli *cli, int r)
{
    const char *message = hwprobe_message(cli->context);

    return cli->error.message[0] || !*message ? error_text(&cli->error, r) : message;
}

void cli_say_warnings(const struct cli *cli)
{
    for (const char *warning; (warning = hwprobe_next_warning(cli->context));)
        cli_say("%s", warning);
}

int cli_get_profile(struct cli *cli, json_object **ret_profile)
{
    hwprobe_record *profile = NULL;

    int r = hwprobe_get_profile(cli->context, &profile);
    cli_say_warnings(cli);
    if (r == 0)
        *ret_profile = record_doc(profile);
    return r;
}

int cli_for_caller(struct cli *cli, json_object *machine, json_object **ret_profile)
{
    hwprobe_record *mine = NULL;

    int r = cli->machine ? 0 : hwprobe_for_caller(cli->context, doc_record(machine), &mine);
    if (r == 0)
        *ret_profile = mine ? record_doc(mine) : json_object_get(machine);
    return r;
}

int cli_get_sensors(struct cli *cli, json_object **ret_list)
{
    cleanup(record_freep) hwprobe_record *record = NULL;

    int r = hwprobe_get_profile_sensors(cli->context, &record);
    cli_say_warnings(cli);
    if (r == 0)
        *ret_list = json_object_get(doc_get(record_doc(record), "sensors"));
    return r;
}

int cli_get_caller_profile(struct cli *cli, json_object **ret_profile)
{
    cleanup(doc_freep) json_object *machine = NULL;

    return cli_get_profile(cli, &machine) ?: cli_for_caller(cli, machine, ret_profile);
}

int cli_print_json(const struct cli *cli, json_object *doc)
{
    cleanup(freep) char *pretty = cli->json == JSON_SHORT ? NULL : doc_format_pretty(doc);
    const char *text = cli->json == JSON_SHORT ? doc_format(doc) : pretty;

    if (!doc || !text)
        return cli_error(cli, -ENOMEM);
    printf("%s%s", text, pretty ? "" : "\n");
    return EXIT_SUCCESS;
}
