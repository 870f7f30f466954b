/* The command line: which verb, with which options. */
#include "cli/cli.h"
#include "cli/help.h"
#include "cli/phrases.h"
#include "util/child.h"

enum { CARRY_ON = -1 };

#define LIST_VERB(name) &verb_##name,
static const struct verb *const verbs[] = { VERBS(LIST_VERB) };

#define COMMON_OPTIONS "root= profile= local machine config= python= json help version"

static const struct verb *find_verb(const char *name)
{
    FOREACH (verb, verbs)
        if (streq((*verb)->name, name))
            return *verb;
    return NULL;
}

/* Whether the option or the flag of this name is common, or belongs to `verb` (NULL: to any). */
static bool is_option(const struct verb *verb, const char *word)
{
    return text_has_word(COMMON_OPTIONS, word) || text_has_word(PHRASE(help_options, verb), word);
}

/*
 * Sorts the words into options and arguments. Not getopt_long, whose abbreviations would become
 * promises that each new option could break. Returns the last option if it lacks its value.
 */
static int sort_words(char **words, struct cli *cli, const char **ret_incomplete)
{
    bool only_arguments = false;
    int r = 0;

    for (; *words; words++) {
        const char *name = streq(*words, "-h")   ? "help"
                           : streq(*words, "-j") ? "json"
                                                 : startswith(*words, "--");
        cleanup(freep) char *option = NULL;

        cli->after_dashes += only_arguments;
        if (only_arguments || **words != '-' || !(*words)[1])
            keep_error(&r, strv_add(&cli->arguments, *words));
        else if (name && !*name)
            only_arguments = true;
        else if (!name || strchr(name, '='))
            keep_error(&r, strv_add(&cli->options, name ?: *words));
        else if (text_has_word(COMMON_OPTIONS, name) || !is_option(NULL, TEXT("%s=", name)))
            keep_error(&r, strv_add(&cli->options, TEXT("%s=", name)));
        else if (!words[1])
            *ret_incomplete = *words;
        else
            keep_error(&r, asprintf(&option, "%s=%s", name, *++words) < 0
                               ? -ENOMEM
                               : strv_add(&cli->options, option));
    }
    return r;
}

static int refuse_verb(const struct strv *arguments)
{
    const char *name = arguments->items[0];
    cleanup(strv_clear) struct strv names = { 0 };
    const struct verb *nearest = verbs[0];

    FOREACH (verb, verbs) {
        strv_add(&names, (*verb)->name);
        if (text_distance((*verb)->name, name) < text_distance(nearest->name, name))
            nearest = *verb;
    }

    const char *suggestion = STRV_SUGGEST(&names, name);
    cli_say("unknown verb \"%s\"%s See --help.", name, *suggestion ? suggestion : ".");
    /* In ExecCondition=, a misspelt `check` or option before it must not pass for a no. */
    STRV_FOREACH (argument, arguments)
        if (find_verb(argument) && find_verb(argument)->gates)
            return EXIT_GATE_ERROR;
    return nearest->gates ? EXIT_GATE_ERROR : nearest->trouble ?: EXIT_MISUSE;
}

static int refuse_option(const struct cli *cli, const char *name)
{
    cleanup(strv_clear) struct strv names = { 0 };

    if (strv_add_words(&names, TEXT(COMMON_OPTIONS " %s", PHRASE(help_options, cli->verb))) < 0)
        return cli_fail(cli, "out of memory");
    for (size_t i = 0; i < names.count; i++)
        names.items[i][strcspn(names.items[i], "=")] = '\0';

    const char *advice = STRV_SUGGEST(&names, name);
    if (!*advice)
        advice = cli->verb->runs_command && !cli->after_dashes
                     ? "; if it is the command's, put -- before the command"
                     : "; see --help";
    return cli_misuse(cli, "%s has no option %s%s%s", cli->verb->name, *name == '-' ? "" : "--",
                      name, advice);
}

static int check_options(const struct cli *cli)
{
    STRV_FOREACH (option, &cli->options) {
        const char *name = TEXT("%.*s", (int)strcspn(option, "="), option);
        bool takes_value = is_option(cli->verb, TEXT("%s=", name));

        if (!takes_value && !is_option(cli->verb, name))
            return refuse_option(cli, name);
        if (takes_value == !option[strlen(name) + 1] && !streq(name, "json"))
            return cli_misuse(cli, "--%s %s; see: hwprobectl %s --help", name,
                              takes_value ? "needs a value" : "takes no value", cli->verb->name);
    }
    return CARRY_ON;
}

/* For hwprobe_need_only(). A verb may narrow it further. */
static const char *needs_of(const struct verb *verb, char buffer[TEXT_SIZE])
{
    return text_format(buffer, TEXT_SIZE, "%s %s %s", verb->skip_windows ? "" : "accelerators",
                       verb->skip_sensors ? "" : "thermal_state",
                       verb->takes_readings ? "readings" : "");
}

static int choose_source(struct cli *cli)
{
    const char *root = cli_option(cli, "root"), *profile = cli_option(cli, "profile");
    const char *local = cli_option(cli, "local"), *config = cli_option(cli, "config");
    int r = 0;

    if (!!root + !!profile + !!local > 1)
        return cli_misuse(cli, "give only one of --root, --profile and --local");
    if (hwprobe_new(&cli->context) < 0)
        return cli_fail(cli, "out of memory");

    if (root)
        r = hwprobe_use_root(cli->context, root);
    else if (profile)
        r = hwprobe_use_file(cli->context, profile);
    else if (local)
        r = hwprobe_use_local(cli->context);
    r = r ?: hwprobe_set_config(cli->context, config);
    r = r ?: hwprobe_set_python(cli->context, cli->python);
    r = r ?: hwprobe_need_only(cli->context, needs_of(cli->verb, (char[TEXT_SIZE]){ 0 }));
    return r < 0 ? cli_error(cli, r) : CARRY_ON;
}

static int apply_options(struct cli *cli)
{
    const char *json = cli_option(cli, "json");

    if (json && *json && !text_has_word("pretty short off", json))
        return cli_misuse(cli, "--json is pretty, short or off, not \"%s\"", json);
    cli->json = !json || streq(json, "off") ? JSON_OFF
                : streq(json, "short")      ? JSON_SHORT
                                            : JSON_PRETTY;
    cli->machine = cli_option(cli, "machine");
    cli->python = cli_option(cli, "python");
    return choose_source(cli);
}

static void take_verb(struct cli *cli)
{
    struct strv *arguments = &cli->arguments;

    free(arguments->items[0]);
    memmove(arguments->items, arguments->items + 1, --arguments->count * sizeof *arguments->items);
    STRV_FOREACH (argument, arguments)
        text_append(cli->terms, sizeof cli->terms, " ", argument);
}

/* Returns an exit status, or CARRY_ON. */
static int parse(char **words, struct cli *cli)
{
    const char *incomplete = NULL;

    if (sort_words(words, cli, &incomplete) < 0)
        return cli_fail(cli, "out of memory");

    bool named = cli->arguments.count;
    if (named && !find_verb(cli->arguments.items[0]))
        return refuse_verb(&cli->arguments);
    if (named) {
        cli->verb = find_verb(cli->arguments.items[0]);
        take_verb(cli);
    }

    if (cli_option(cli, "help"))
        return help_print(named ? cli->verb : NULL), EXIT_SUCCESS;
    if (cli_option(cli, "version"))
        return puts("hwprobectl " VERSION), EXIT_SUCCESS;
    if (incomplete)
        return cli_misuse(cli, "%s needs a value; see: hwprobectl %s --help", incomplete,
                          cli->verb->name);

    int status = check_options(cli);
    if (status != CARRY_ON)
        return status;
    if (cli->arguments.count < cli->verb->least_arguments)
        return help_refuse(cli, "an argument is missing");
    if (cli->arguments.count > cli->verb->most_arguments)
        return help_refuse(cli, TEXT("\"%.200s\" is one argument too many",
                                     cli->arguments.items[cli->verb->most_arguments]));
    return apply_options(cli);
}

int main(int argc, char **argv)
{
    struct cli cli = { .verb = &verb_status };

    int status = parse(argv + (argc > 0), &cli);
    if (status == CARRY_ON) {
        child_end_with_us();
        status = cli.verb->run(&cli);
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        status = cli_fail(&cli, "cannot write the output: %m");

    hwprobe_free(cli.context);
    strv_clear(&cli.arguments);
    strv_clear(&cli.options);
    return status;
}
