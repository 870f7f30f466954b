#include "cli/help.h"

/* A row with a heading begins a group. hwprobectl(1) has the same ones. */
static const struct row {
    const struct verb *verb;
    const char *heading;
} rows[] = {
    { &verb_status, "Is it there?" },
    { .verb = &verb_class },
    { .verb = &verb_get },
    { .verb = &verb_describe },
    { .verb = &verb_profile },
    { .verb = &verb_topology },
    { .verb = &verb_monitor },

    { &verb_accelerators, "Does it work?" },
    { .verb = &verb_check },
    { .verb = &verb_wait },
    { .verb = &verb_doctor },

    { &verb_health, "Can I trust it?" },
    { .verb = &verb_acknowledge },
    { .verb = &verb_history },
    { .verb = &verb_inhibit },
    { .verb = &verb_sensors },
    { .verb = &verb_diff },

    { &verb_readings, "Is it free?" },
    { .verb = &verb_top },
    { .verb = &verb_record },

    { &verb_advise, "Does it fit my job?" },
    { .verb = &verb_run },
    { .verb = &verb_env },
    { .verb = &verb_tuner },

    { &verb_export, "Pass it on" },
    { .verb = &verb_report },
    { .verb = &verb_snapshot },
};

#define NUMBER_VERB(name) NUMBER_OF_##name,
enum { VERBS(NUMBER_VERB) VERB_COUNT };
_Static_assert(ELEMENTS(rows) == VERB_COUNT, "each verb needs a row");

static const char options_help[] =
    "Options, before or after the verb:\n"
    "  --json[=short]  JSON instead of text\n"
    "  --machine       answer for the machine, not for what this process may open\n"
    "  --local         probe here and now, instead of asking hwprobed\n"
    "  --root DIR      probe the snapshot in DIR\n"
    "  --profile FILE  use a saved profile (also HWPROBE_PROFILE=FILE)\n"
    "  --config FILE   instead of " SYSCONF_DIR "/hwprobe/hwprobe.conf\n"
    "  --python PATH   the Python to ask about torch and DirectML\n"
    "  -h, --help      this, or a verb's usage\n"
    "  --version\n"
    "\n"
    "A condition is terms that must all hold: cuda,rocm '!wsl2' 'gpu_mem>=8G'. A selector is\n"
    "the same about one device: 'cuda free>=20G'. See hwprobectl(1) and hwprobe-conditions(7).\n";

static void print_row(const struct row *row)
{
    enum { COLUMN = 26 };

    if (row->heading)
        printf("\n%s\n", row->heading);

    int width = printf("  %s %s", row->verb->name, row->verb->usage ?: "");
    printf("%s%*s%s\n", width < COLUMN ? "" : "\n", width < COLUMN ? COLUMN - width : COLUMN, "",
           row->verb->summary);
}

void help_print(const struct verb *only)
{
    if (only) {
        printf("Usage: hwprobectl [OPTION...] %s %s\n  %s\n", only->name, only->usage ?: "",
               only->summary);
    } else {
        puts("Usage: hwprobectl [OPTION...] [VERB]\n\n"
             "Says what hardware this machine has, and whether it can be used.");
        FOREACH (row, rows)
            print_row(row);
    }
    printf("\n%s", options_help);
}
