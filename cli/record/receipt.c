#include "cli/record/receipt.h"

#include "cli/cli.h"
#include "cli/phrases.h"
#include "model/health.h"
#include "util/number.h"

enum weight { WEIGHT_NONE, WEIGHT_PROGRAM, WEIGHT_DEGRADED, WEIGHT_ENDS_JOBS, WEIGHT_FAILED };

enum { NEARLY_FULL_PERCENT = 95 };

static uint64_t run_usec(const struct receipt *receipt)
{
    return receipt->usages.command->end_usec - receipt->usages.command->start_usec;
}

static bool knows_devices(const struct receipt *receipt)
{
    USAGE_FOREACH (usage, &receipt->usages)
        if (usage->evidence)
            return true;
    return false;
}

static bool is_listed(const struct receipt *receipt, const char *subject)
{
    USAGE_FOREACH (usage, &receipt->usages)
        if (usage->evidence && streq(usage->id, subject))
            return true;
    return false;
}

/* Whether what happened to it could bear on the job, which may have died before it was seen. */
static bool concerns_job(const struct receipt *receipt, const char *subject)
{
    USAGE_FOREACH (usage, &receipt->usages)
        if (streq(usage->id, subject))
            return usage->evidence ||
                   !(knows_devices(receipt) || usage->is_hidden || usage->is_taken);
    return streq(subject, HEALTH_MACHINE) ||
           doc_find(profile_nics(receipt->faults.profiles[0]), "id", subject);
}

/* Some findings of no severity, which leave the device sound, still end the jobs on it. */
static enum weight weight(json_object *finding)
{
    enum health health = health_of_finding(finding);

    if (doc_is(finding, "code", "expectation_unmet"))
        return WEIGHT_NONE;
    if (health == HEALTH_FAILED)
        return WEIGHT_FAILED;
    if (text_has_word("device_reset memory_contained", doc_string(finding, "code")))
        return WEIGHT_ENDS_JOBS;
    if (health == HEALTH_DEGRADED)
        return WEIGHT_DEGRADED;
    return doc_is(finding, "code", "program_error") ? WEIGHT_PROGRAM : WEIGHT_NONE;
}

static json_object *gravest(const struct receipt *receipt, json_object *list, bool of_job)
{
    json_object *worst = NULL;

    DOC_FOREACH (finding, list)
        if (concerns_job(receipt, doc_string(finding, "subject")) == of_job &&
            weight(finding) > weight(worst))
            worst = finding;
    return worst;
}

static const char *missing_check(const struct receipt *receipt)
{
    if (receipt->lacks_end)
        return "the hardware could not be read at the end";
    USAGE_FOREACH (usage, &receipt->usages)
        if (doc_bool(usage->device, "silent") && concerns_job(receipt, usage->id))
            return "a device did not answer in time";
    if (faults_lack_check(&receipt->faults, "kernel_log"))
        return "the kernel's log could not be read, which needs hwprobed or root";
    if (knows_devices(receipt) && faults_lack_check(&receipt->faults, "vendor_tools"))
        return "a vendor's library could not be asked";
    return NULL;
}

static char *phrase_finding(char *buffer, json_object *finding)
{
    return text_format(buffer, TEXT_SIZE, "%s on %s: %s", doc_string(finding, "code"),
                       doc_string(finding, "subject"), doc_string(finding, "message"));
}

/* Answers "did the hardware do it?" with yes, maybe, no or unknown, and words the grounds. */
static const char *judge(const struct receipt *receipt, char why[TEXT_SIZE])
{
    json_object *new = gravest(receipt, receipt->faults.arisen, true);
    json_object *old = gravest(receipt, receipt->faults.before, true);
    json_object *elsewhere = gravest(receipt, receipt->faults.arisen, false);
    const char *missing = missing_check(receipt);

    if (weight(new) < WEIGHT_ENDS_JOBS && health_of_finding(old) == HEALTH_FAILED) {
        text_format(why, TEXT_SIZE, "before it began there was %s", PHRASE(phrase_finding, old));
        return "maybe";
    }
    if (new) {
        bool is_its_own = doc_is(new, "subject", HEALTH_MACHINE) ||
                          is_listed(receipt, doc_string(new, "subject"));

        phrase_finding(why, new);
        return weight(new) == WEIGHT_PROGRAM                   ? "no"
               : weight(new) >= WEIGHT_ENDS_JOBS && is_its_own ? "yes"
                                                               : "maybe";
    }
    if (missing) {
        text_format(why, TEXT_SIZE, "no fault was seen, but %s", missing);
        return "unknown";
    }
    text_format(why, TEXT_SIZE, "there was no fault or reset%s",
                weight(elsewhere) > WEIGHT_PROGRAM ? " on the devices that it used" : "");
    USAGE_FOREACH (usage, &receipt->usages) {
        int64_t size = doc_int(usage->device, "mem_bytes");

        if (usage->evidence && size && usage->used_bytes >= size / 100 * NEARLY_FULL_PERCENT) {
            text_append(why, TEXT_SIZE, ", but ", TEXT("the memory of %s was full", usage->id));
            break;
        }
    }
    return "no";
}

/* With no `id`, of all else that concerns the job. */
static json_object *codes_of(const struct receipt *receipt, const char *id)
{
    json_object *codes = json_object_new_array();

    DOC_FOREACH (finding, receipt->faults.arisen) {
        const char *subject = doc_string(finding, "subject");

        if (id ? streq(subject, id)
               : concerns_job(receipt, subject) && !is_listed(receipt, subject))
            doc_append(codes, doc_new_string(doc_string(finding, "code")));
    }
    return codes;
}

json_object *receipt_to_document(const struct receipt *receipt)
{
    cleanup(doc_freep) json_object *document = json_object_new_object();
    int status = shell_status(receipt->usages.command->wait_status);
    char why[TEXT_SIZE];

    int r = doc_set(document, "seconds", new_thousandths((int64_t)(run_usec(receipt) + 999) / 1000))
                ?: doc_set_int(document, "exit_status", status)
                ?: doc_set(document, "devices", json_object_new_array())
                ?: doc_set(document, "findings", codes_of(receipt, NULL))
                ?: status ? doc_set_string(document, "hardware_at_fault", judge(receipt, why)) : 0;

    USAGE_FOREACH (usage, &receipt->usages) {
        json_object *record = r == 0 && usage->evidence ? usage_to_record(usage) : NULL;

        if (r == 0 && usage->evidence)
            r = doc_append(doc_get(document, "devices"), record)
                    ?: doc_set(record, "findings", codes_of(receipt, usage->id));
    }
    return r < 0 ? NULL : steal(document);
}

static char *phrase_seconds(char *buffer, uint64_t usec)
{
    double seconds = (double)usec / USEC_PER_SEC;

    return text_format(buffer, TEXT_SIZE, "%.*f s",
                       !usec || seconds >= 10 ? 0
                       : seconds >= 0.1       ? 1
                                              : 3,
                       seconds);
}

static void say_usage(const struct usage *usage)
{
    cleanup(doc_freep) json_object *record = usage_to_record(usage);
    double joules = (double)doc_int(record, "energy_mj") / 1000;
    char line[TEXT_SIZE] = "";

    if (doc_get(record, "peak_mem_bytes"))
        TEXT_FORMAT(line, "peak memory %s", FORMAT_SIZE(doc_int(record, "peak_mem_bytes")));
    if (doc_get(record, "mean_busy_percent"))
        text_append(line, sizeof line, ", ",
                    TEXT("mean load %d%%", (int)doc_int(record, "mean_busy_percent")));
    if (doc_get(record, "energy_mj"))
        text_append(line, sizeof line, ", ",
                    joules < 3600 ? TEXT("%.0f J", joules) : TEXT("%.1f Wh", joules / 3600));
    for (enum throttle cause = 0; cause < THROTTLE_COUNT; cause++)
        if (usage->cause_usec[cause])
            text_append(line, sizeof line, ", ",
                        TEXT("throttled (%s) %s", throttle_names[cause],
                             PHRASE(phrase_seconds, usage->cause_usec[cause])));
    cli_say("%s: %s%s", usage->id, *line ? line : "its driver gives no readings",
            streq(usage->evidence, "totals")
                ? "; these are the whole device's, since no process could be seen"
            : usage->has_others ? "; shared with other processes"
                                : "");
}

/* Of the job's devices. If it has none, of the machine without the devices that are others'. */
static void say_heat(const struct receipt *receipt)
{
    const char *total = PHRASE(phrase_seconds, run_usec(receipt));
    const struct usage *hottest = NULL;
    uint64_t slowed_usec = 0;
    bool knows_heat = false;

    USAGE_FOREACH (usage, &receipt->usages) {
        if (!concerns_job(receipt, usage->id)) {
            if (!usage->id[0] && usage->slowed_usec)
                cli_say("the machine was hot for %s, with a peak of %.0f °C on %s",
                        PHRASE(phrase_seconds, usage->slowed_usec), (double)usage->peak_mc / 1000,
                        usage->peak_sensor);
            continue;
        }
        knows_heat |= usage->knows_heat || usage->slowed_usec;
        slowed_usec = MAX(slowed_usec, usage->slowed_usec);
        if (usage->peak_mc && (!hottest || usage->peak_mc > hottest->peak_mc))
            hottest = usage;
    }
    if (!knows_heat)
        cli_say("no temperature could be read; ran %s", total);
    else
        cli_say("%sthrottled %s of %s",
                hottest ? TEXT("peak %.0f °C on %s; ", (double)hottest->peak_mc / 1000,
                               hottest->peak_sensor)
                        : "",
                PHRASE(phrase_seconds, slowed_usec), total);
}

void receipt_say(const struct receipt *receipt)
{
    int status = shell_status(receipt->usages.command->wait_status);
    char why[TEXT_SIZE];

    USAGE_FOREACH (usage, &receipt->usages)
        if (usage->evidence)
            say_usage(usage);
    say_heat(receipt);
    DOC_FOREACH (finding, receipt->faults.arisen)
        if (concerns_job(receipt, doc_string(finding, "subject")))
            cli_say("meanwhile, %s", PHRASE(phrase_finding, finding));
    if (!status)
        return;

    const char *answer = judge(receipt, why);
    cli_say("exit status %d; %s: %s", status,
            streq(answer, "yes")     ? "the hardware is the likely cause"
            : streq(answer, "maybe") ? "the hardware may be the cause"
            : streq(answer, "no")    ? "the hardware is not the likely cause"
                                     : "cannot tell whether the hardware is the cause",
            why);
}
