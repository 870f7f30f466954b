/* `hwprobectl history`: the faults that this machine has had. */
#include "cli/cli.h"
#include "cli/health/summary.h"
#include "client/admin.h"
#include "util/number.h"

/* A local date with or without a time, @SECONDS since 1970, or how long ago. */
static bool parse_time(const char *text, int64_t *ret_usec)
{
    static const char *const formats[] = { "%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S",
                                           "%Y-%m-%dT%H:%M:%S" };
    uint64_t usec;

    FOREACH (format, formats) {
        struct tm local = { .tm_isdst = -1 };

        if (streq(strptime(text, *format, &local), "")) {
            *ret_usec = (int64_t)mktime(&local) * (int64_t)USEC_PER_SEC;
            return true;
        }
    }
    if (parse_duration(text + (*text == '@' || *text == '-'), &usec) < 0)
        return false;
    *ret_usec = *text == '@' ? (int64_t)usec : (int64_t)now_usec(CLOCK_REALTIME) - (int64_t)usec;
    return true;
}

static void row(struct table *table, json_object *fault)
{
    table_cell(table, INK_PLAIN, PHRASE(summary_of_time, doc_int(fault, "since_usec")));
    table_cell(table, INK_PLAIN, doc_string(fault, "subject"));
    table_cell(table, ink_for_health(health_of_finding(fault)), doc_string(fault, "severity"));
    table_cell(table, INK_PLAIN, doc_string(fault, "code"));
    table_cell(table, INK_PLAIN,
               doc_get(fault, "cleared_usec")
                   ? PHRASE(summary_of_time, doc_int(fault, "cleared_usec"))
                   : "open");
    table_cell(table, INK_PLAIN, doc_string(fault, "cleared_by"));
    table_note(table, doc_string(fault, "message"));
    table_note(table, PHRASE(summary_of_card, fault));
}

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *all = NULL, *shown = json_object_new_array();
    const char *id = cli->arguments.count ? cli->arguments.items[0] : "all",
               *time = cli_option(cli, "since");
    int64_t since = 0, now = (int64_t)now_usec(CLOCK_REALTIME);

    if (cli_refuse_sources(cli, "talks to hwprobed, which alone remembers findings"))
        return EXIT_MISUSE;
    if (time && !parse_time(time, &since))
        return cli_misuse(cli,
                          "--since is a date such as \"2026-03-02 09:00\", @SECONDS, or a span "
                          "such as 7d, not \"%s\"",
                          time);

    int r = admin_get_history(cli->context, &all);
    DOC_FOREACH (fault, all)
        if (finding_is_about(fault, id) && (doc_int(fault, "cleared_usec") ?: now) >= since)
            keep_error(&r, doc_append(shown, json_object_get(fault)));
    if (r < 0)
        return cli_error(cli, r);
    if (cli->json)
        return cli_print_json(cli, shown);
    if (doc_length(shown))
        table_print("SINCE SUBJECT SEVERITY CODE ENDED BY", shown, row);
    else
        cli_say("no fault is on record%s%s", cli->arguments.count ? TEXT(" for %s", id) : "",
                time ? " since then" : "");
    return EXIT_SUCCESS;
}

const struct verb verb_history = { "history", run, .most_arguments = 1 };
