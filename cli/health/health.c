#include <inttypes.h>

#include "cli/cli.h"
#include "cli/health/summary.h"
#include "model/profile.h"

/* Both Nagios and node-problem-detector take it for "unknown". */
enum { EXIT_UNKNOWN = 3, INDENT = 4 };

static const struct gap {
    const char *word, *meaning;
    bool is_needed; /* this machine should have that check, so without it no fault is not yet OK */
} gaps[] = {
    { "kernel_log", "the kernel's log, which could not be read" },
    { "early_kernel_log", "the start of this boot's kernel log, which had been overwritten" },
    { "history", "missing devices, error rates and earlier faults, which only a running hwprobed "
                 "with its state folder remembers" },
    { "vendor_tools", "what only a vendor's library knows, since that did not answer or is off" },
    { "inhibited", "the devices, which hwprobectl inhibit has asked to be left alone" },
    { "no_answer", "a device that has not answered in time; it has failed if that lasts a minute",
      true },
    { "daemon", "what hwprobed has seen lately, since it does not answer", true },
    { "state",
      "missing devices and earlier faults, since the state file cannot be written or was damaged; "
      "after damage, run: sudo hwprobectl acknowledge machine",
      true },
    { "lost_kernel_log",
      "a part of the kernel's log, which was overwritten unread; to go on without it, run: sudo "
      "hwprobectl acknowledge machine",
      true },
    { "expectations",
      "the Expect lines of hwprobe.conf, since that has a mistake; see: hwprobed --check-config",
      true },
    { "driver", "a device that worked before this boot, and has no driver yet", true },
    { "counters", "the error counters of a device whose driver hangs or withholds them" },
};

static void print_finding(json_object *profile, json_object *finding)
{
    const char *subject = doc_string(finding, "subject");
    const char *name = doc_string(profile_find_device(profile, subject)
                                      ?: doc_find(profile_nics(profile), "id", subject),
                                  "name");
    int64_t count = doc_int(finding, "count");
    enum health health = health_of_finding(finding);
    const char *since = PHRASE(summary_of_time, doc_int(finding, "since_usec"));

    putchar('\n');
    screen_print(health == HEALTH_OK ? INK_DIM : ink_for_health(health),
                 doc_string(finding, "severity"));
    printf(": %s on %s%s%s%s\n", doc_string(finding, "code"), subject,
           *name ? TEXT(" (%s)", name) : "", count > 1 ? TEXT(", %" PRId64 " times", count) : "",
           *since ? TEXT(", since %s", since) : "");
    screen_indented(INK_PLAIN, INDENT, doc_string(finding, "message"));
    screen_indented(INK_PLAIN, INDENT, PHRASE(summary_of_card, finding));
    if (!doc_is(finding, "action", "none"))
        screen_indented(
            INK_BOLD, INDENT,
            TEXT("Action: %s. %s", doc_string(finding, "action"), doc_string(finding, "hint")));
}

static void print_gaps(json_object *profile)
{
    DOC_FOREACH (word, doc_get(profile, "unchecked")) {
        const char *meaning = json_object_get_string(word);

        FOREACH (gap, gaps)
            if (streq(gap->word, meaning))
                meaning = gap->meaning;
        printf("%sNot checked: %s.\n", word_index ? "" : "\n", meaning);
    }
    DOC_FOREACH (device, profile_devices(profile))
        if (doc_bool(device, "asleep"))
            printf("Not checked now: %s, which is asleep.\n", record_id(device));
}

static size_t count_devices(json_object *profile, enum health health)
{
    size_t count = 0;

    DOC_FOREACH (device, profile_devices(profile))
        count += health_of(device) == health;
    DOC_FOREACH (finding, doc_get(profile, "findings"))
        count += health == HEALTH_FAILED && doc_is(finding, "code", "missing");
    return count;
}

static const char *headline(char *buffer, json_object *profile, json_object *findings)
{
    int64_t count = (int64_t)doc_length(profile_devices(profile));

    if (*summary_of_faults(buffer, findings))
        return buffer;
    if (health_of(profile) != HEALTH_OK)
        return "the profile lists no fault that explains it";
    return text_format(buffer, TEXT_SIZE, "no faults in %s",
                       PHRASE(phrase_count, count, "accelerator"));
}

bool health_is_undecided(json_object *profile)
{
    FOREACH (gap, gaps)
        if (gap->is_needed && doc_lists(profile, "unchecked", gap->word))
            return health_of(profile) == HEALTH_OK;
    return false;
}

static const char *name_gaps(char *buffer, json_object *profile)
{
    char ids[TEXT_SIZE] = "";

    DOC_FOREACH (device, profile_devices(profile))
        if (doc_bool(device, "silent"))
            text_append(ids, sizeof ids, ", ", record_id(device));
    DOC_FOREACH (nic, profile_nics(profile))
        if (doc_bool(nic, "silent"))
            text_append(ids, sizeof ids, ", ", doc_string(nic, "name"));
    if (*ids)
        return text_format(buffer, TEXT_SIZE, "no answer from %s", ids);

    FOREACH (gap, gaps)
        if (gap->is_needed && doc_lists(profile, "unchecked", gap->word))
            text_append(ids, sizeof ids, ", ", gap->word);
    return text_format(buffer, TEXT_SIZE, "no fault was found, but not all could be checked: %s",
                       ids);
}

static void print_for_people(json_object *profile, json_object *findings, bool undecided)
{
    static const char *const words[] = { "OK", "DEGRADED", "FAILED" };
    enum health health = health_of(profile);

    screen_print(ink_for_health(undecided ? HEALTH_DEGRADED : health),
                 undecided ? "UNKNOWN" : words[health]);
    printf(": %s", undecided ? PHRASE(name_gaps, profile) : PHRASE(headline, profile, findings));
    if (!isatty(STDOUT_FILENO))
        printf(" | ok=%zu degraded=%zu failed=%zu", count_devices(profile, HEALTH_OK),
               count_devices(profile, HEALTH_DEGRADED), count_devices(profile, HEALTH_FAILED));
    putchar('\n');
    DOC_FOREACH (finding, findings)
        print_finding(profile, finding);
    print_gaps(profile);
}

static int print_json(struct cli *cli, json_object *profile, json_object *findings)
{
    cleanup(doc_freep) json_object *answer = json_object_new_object();
    json_object *unchecked = doc_get(profile, "unchecked");

    int r = doc_set_string(answer, "health", doc_string(profile, "health"));
    r = r ?: doc_set(answer, "findings", json_object_get(findings));
    r = r ?: doc_set(answer, "unchecked", json_object_get(unchecked) ?: json_object_new_array());
    return r < 0 ? cli_error(cli, r) : cli_print_json(cli, answer);
}

/* A monitor shows stdout alone. */
static int cannot_tell(struct cli *cli, const char *why)
{
    if (!cli->json)
        printf("UNKNOWN: %s\n", why);
    return cli_fail(cli, "%s", why);
}

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *profile = NULL, *findings = NULL;
    const char *format = cli_option(cli, "format") ?: "nagios";
    bool for_npd = streq(format, "npd");

    if (!for_npd && !streq(format, "nagios"))
        return cli_misuse(cli, "--format is nagios or npd, not \"%s\"", format);
    if (for_npd && cli->json)
        return cli_misuse(cli, "give --format npd or --json, not both");

    int r = cli_get_profile(cli, &profile);
    if (r < 0 || !(findings = health_list_findings(profile)))
        return cannot_tell(cli, cli_reason(cli, r < 0 ? r : -ENOMEM));

    enum health health = health_of(profile);
    if (health == HEALTH_UNKNOWN)
        return cannot_tell(cli, "this profile says nothing of health");

    bool undecided = health_is_undecided(profile);
    int status = undecided ? EXIT_UNKNOWN : (int)health;

    if (cli->json)
        return print_json(cli, profile, findings) ?: status;
    if (!for_npd) {
        print_for_people(profile, findings, undecided);
        return status;
    }

    /* It keeps 80 bytes, and knows one kind of problem. */
    printf("%.79s\n", undecided ? PHRASE(name_gaps, profile) : PHRASE(summary_of_health, profile));
    return status == HEALTH_FAILED ? HEALTH_DEGRADED : status;
}

const struct verb verb_health = { "health", run, .trouble = EXIT_UNKNOWN, .skip_windows = true };
