/* What the verbs of hwprobectl share. A verb is a file, a word in meson.build and an entry in
 * help.txt. */
#pragma once

#include <stdio.h>

#include "cli/verbs.h"
#include "client/record.h"
#include "util/text.h"

enum { EXIT_NO = 1, EXIT_MISUSE = 2, EXIT_NOT_STARTED = 125, EXIT_GATE_ERROR = 255 };

enum json_style { JSON_OFF, JSON_PRETTY, JSON_SHORT };

struct cli {
    const struct verb *verb;
    hwprobe *context;
    struct error error; /* of the verb's own; the library's is in hwprobe_message() */
    enum json_style json;
    bool machine;                    /* leave out what only the caller lacks */
    const char *python;              /* or NULL */
    struct strv arguments;           /* after the verb */
    char terms[LIMIT_CONDITION + 2]; /* those as one condition or selector, cut if too long */
    size_t after_dashes;             /* how many words followed "--" */
    struct strv options;             /* the verb's own, as "NAME=VALUE" in the order given */
};

struct verb {
    const char *name;
    int (*run)(struct cli *cli); /* returns the exit status */
    size_t least_arguments, most_arguments;
    int trouble;       /* if not 0, the status of every error, since 1 and 2 may be answers */
    bool gates;        /* every error is 255, since ExecCondition= takes 1 to 254 for a quiet no */
    bool like_env;     /* every error is 125, which leaves the lower ones to a command */
    bool skip_sensors; /* its answer depends neither on the heat... */
    bool skip_windows; /* ...nor on devices that only Windows sees, which are slow to ask for */
    bool takes_readings;
    bool runs_command; /* which follows "--" */
};

#define DECLARE_VERB(name) extern const struct verb verb_##name;
VERBS(DECLARE_VERB)

/* One line on stderr. */
void cli_say(const char *format, ...) printf_like(1, 2);

static inline int verb_error_status(const struct verb *verb, int usual)
{
    if (verb->gates || verb->like_env)
        return verb->gates ? EXIT_GATE_ERROR : EXIT_NOT_STARTED;
    return verb->trouble ?: usual;
}

/* Say it, and evaluate to the verb's exit status for a failure or for a misuse. */
#define cli_fail(cli, ...) (cli_say(__VA_ARGS__), verb_error_status((cli)->verb, EXIT_FAILURE))
#define cli_misuse(cli, ...) (cli_say(__VA_ARGS__), verb_error_status((cli)->verb, EXIT_MISUSE))

/* The verb's own message, else the library's, else the meaning of the negative errno `r`. */
const char *cli_reason(const struct cli *cli, int r);
#define cli_error(cli, r) cli_fail(cli, "%s", cli_reason(cli, r))

/* Those of the library that have not been said yet. */
void cli_say_warnings(const struct cli *cli);

/* The last value given for one of the verb's options; "" for a flag; NULL if it was not given. */
const char *cli_option(const struct cli *cli, const char *name);

/*
 * Reads an option within bounds such as "100ms"; `most` may be NULL. Without the option *usec
 * stays. Returns 0, or the exit status once it has said what is wrong.
 */
int cli_option_time(const struct cli *cli, const char *name, const char *least, const char *most,
                    uint64_t *usec);

/* Refuses --root, --profile and --local, and says why. Returns 0 or the exit status. */
int cli_refuse_sources(const struct cli *cli, const char *why);

/* Says why the command did not start, and returns the status that a shell would. */
int cli_cannot_run(const char *command, int r);

/* The machine's profile. These all return a negative errno, for cli_error. */
int cli_get_profile(struct cli *cli, json_object **ret_profile);

/* That profile as the caller can use it, unless --machine, --root or --profile was given. */
int cli_for_caller(struct cli *cli, json_object *machine, json_object **ret_profile);
int cli_get_caller_profile(struct cli *cli, json_object **ret_profile);

/* The list of the sensors that went with that profile. */
int cli_get_sensors(struct cli *cli, json_object **ret_list);

/* Returns the exit status. */
int cli_print_json(const struct cli *cli, json_object *doc);
