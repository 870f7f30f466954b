#include "daemon/pipeline/scanner.h"

#include "daemon/log.h"
#include "daemon/pipeline/runtime.h"
#include "daemon/timer.h"
#include "health/identity.h"
#include "model/profile.h"
#include "probe/health/checks.h"
#include "util/file.h"

/* Long enough to span the add, bind and node events of one device. */
#define SETTLE_USEC (30 * USEC_PER_MSEC)
/* Events that never settle are not allowed to keep the profile old for ever. */
#define LONGEST_BURST_USEC (2 * USEC_PER_SEC)
/* Between scans that any user can ask for. */
#define REQUEST_GAP_USEC (100 * USEC_PER_MSEC)
/* Callers get this many scans of real hardware at that pace, and then one a second. */
#define TICKET_USEC USEC_PER_SEC
enum { TICKET_BURST = 10 };

static int scan(struct scanner *scanner, struct error *error, json_object **ret_profile)
{
    struct machine *machine = scanner->machine;
    struct probe *probe = &machine->probe;

    if (machine_override(machine))
        return profile_load_override(machine_override(machine), error, ret_profile);

    int r = root_open(machine->options.root, error, &probe->root);
    if (r < 0)
        return r;
    probe->is_polled = true;
    probe->trust_answers = !(scanner->running & SCAN_TOOLS);
    if (scanner->running == SCAN_SUPPLY && probe->previous)
        return probe_power_supply(probe, error, ret_profile);
    return scanner->running & (SCAN_ALL | SCAN_SUPPLY)
               ? probe_machine(probe, error, ret_profile)
               : probe_accelerators(probe, error, ret_profile);
}

static int add_evidence(struct scanner *scanner, struct error *error, json_object *answer)
{
    struct machine *machine = scanner->machine;
    json_object *evidence = NULL;

    if (machine_override(machine) || scanner->running == SCAN_SUPPLY)
        return 0;

    int r = checks_run(&machine->probe, doc_get(answer, "profile"), machine->health.evidence, error,
                       &evidence);
    if (r < 0 || (r = doc_set(answer, "evidence", evidence)) < 0 || !machine->health.remembers)
        return r;
    return doc_set(evidence, "identity", identity_read(machine->probe.root));
}

static int scan_in_child(void *userdata, struct job_report *report, int output)
{
    struct scanner *scanner = userdata;
    struct probe *probe = &scanner->machine->probe;
    json_object *profile = NULL, *answer = json_object_new_object();
    struct strv warnings = { 0 };

    probe->watcher = (struct probe_watcher){ job_step, report, &scanner->stuck.steps };

    int r = scan(scanner, &report->error, &profile);
    if (r < 0 || (r = doc_set(answer, "profile", profile)) < 0 ||
        (r = add_evidence(scanner, &report->error, answer)) < 0)
        return r;
    if (probe->answers && (r = doc_set(answer, "answers", probe->answers)) < 0)
        return r;

    if ((r = probe_add_warnings(probe, &warnings)) < 0 ||
        (r = doc_set(answer, "warnings", doc_new_strings(&warnings))) < 0 ||
        (r = doc_set_int(answer, "look_again_usec", (int64_t)probe->look_again_usec)) < 0)
        return r;

    const char *json = doc_format(answer);
    return json ? file_write_fd(output, json, strlen(json)) : -ENOMEM;
}

static bool somebody_waits(const struct scanner *scanner)
{
    return scanner->issued > scanner->served;
}

static void schedule(struct scanner *scanner)
{
    if (scanner->job || !scanner->needed)
        return;

    uint64_t at = scanner->last_end + REQUEST_GAP_USEC, burst = TICKET_BURST * TICKET_USEC;
    if (scanner->settles_at && !somebody_waits(scanner))
        at = scanner->settles_at;
    else if (scanner->only_callers_ask && scanner->callers_debt > burst)
        at = MAX(at, scanner->callers_debt - burst);
    timer_set(scanner->timer, at);
}

static void keep_answers(struct machine *machine, json_object *answers)
{
    if (!answers || (json_object_equal(answers, machine->probe.answers) &&
                     runtime_has_answers(machine->options.runtime_folder)))
        return;
    doc_replace(&machine->probe.answers, json_object_get(answers));
    if (root_is_live(machine->probe.root))
        runtime_write_answers(machine->options.runtime_folder, answers);
}

static void report_result(struct scanner *scanner, struct scan_result result)
{
    result.ticket = scanner->serving > scanner->served ? scanner->serving : 0;
    scanner->served = scanner->serving;
    scanner->on_result(scanner->userdata, &result);
}

static void log_new_warnings(struct scanner *scanner, json_object *answer)
{
    DOC_FOREACH (warning, doc_get(answer, "warnings"))
        if (!doc_lists(scanner->logged, "warnings", json_object_get_string(warning)))
            log_line(LOG_WARNING, "%s", json_object_get_string(warning));
    doc_replace(&scanner->logged, json_object_new_object());
    doc_set(scanner->logged, "warnings", json_object_get(doc_get(answer, "warnings")));
}

static void schedule_check(struct scanner *scanner, json_object *profile, uint64_t look_again_usec)
{
    uint64_t usual = scanner->machine->config.check_usec;

    scanner->check_needs = look_again_usec ? SCAN_ALL : SCAN_ACCELERATORS;
    if (look_again_usec ||
        (doc_length(doc_get(profile, "accelerators")) && !profile_is_override(profile)))
        timer_set_in(scanner->check_timer, MIN(look_again_usec ?: usual, usual));
    else
        timer_stop(scanner->check_timer);
}

static void take_profile(struct scanner *scanner, json_object *answer)
{
    json_object *profile = doc_get(answer, "profile");
    struct machine *machine = scanner->machine;
    bool same_devices = json_object_equal(doc_get(profile, "accelerators"),
                                          doc_get(machine->probe.previous, "accelerators"));

    doc_replace(&machine->probe.previous, json_object_get(profile));
    scanner->unsettled_since = scanner->settles_at ? now_usec(CLOCK_MONOTONIC) : 0;
    /* A battery reports all the time, which must not put the check off. */
    if (scanner->running != SCAN_SUPPLY)
        schedule_check(scanner, profile, (uint64_t)doc_int(answer, "look_again_usec"));
    if (scanner->running != SCAN_SUPPLY && !profile_is_override(profile))
        log_new_warnings(scanner, answer);
    report_result(scanner, (struct scan_result){ .was_whole = scanner->running & SCAN_ALL,
                                                 .evidence = doc_get(answer, "evidence"),
                                                 .same_devices = same_devices,
                                                 .was_for_callers = scanner->is_for_callers });
}

static void fail(struct scanner *scanner, const char *cause)
{
    scanner->needed |= scanner->running;
    scanner->unsettled_since = 0;
    timer_set_in(scanner->check_timer, scanner->machine->config.check_usec);
    report_result(scanner, (struct scan_result){ .failure = cause });
    if (scanner->settles_at || somebody_waits(scanner))
        schedule(scanner);
}

/* It may then have caught a device half way, which would be a change too many. */
static bool was_overtaken(const struct scanner *scanner)
{
    return scanner->settles_at && scanner->serving == scanner->served &&
           scanner->last_end - scanner->unsettled_since < LONGEST_BURST_USEC;
}

static void take_scan(void *userdata, const struct job_report *report, const char *output,
                      size_t size)
{
    struct scanner *scanner = userdata;
    cleanup(doc_freep) json_object *answer = NULL;
    struct error error = report->error;

    scanner->last_end = now_usec(CLOCK_MONOTONIC);
    int r = report->result ?: doc_parse(output, &error, &answer);
    if (r == -ETIMEDOUT && report->step[0]) {
        log_line(LOG_WARNING, "Reading %s hangs; scanning again without it.", report->step);
        stuck_add(&scanner->stuck, report->step, report->pid);
        r = -EAGAIN;
    }
    if (r < 0 && r != -EAGAIN) {
        fail(scanner, error_text(&error, r));
        return;
    }

    keep_answers(scanner->machine, doc_get(answer, "answers"));
    if (r == -EAGAIN || was_overtaken(scanner))
        scanner->needed |= SCAN_ALL | (r == -EAGAIN ? scanner->running : 0);
    else
        take_profile(scanner, answer);
    scanner->redoing = r == -EAGAIN;
    schedule(scanner);
}

static int on_timer(sd_event_source *source, uint64_t usec, void *userdata)
{
    static const struct job_kind kind = { scan_in_child, take_scan };
    struct scanner *scanner = userdata;
    struct machine *machine = scanner->machine;

    /* Not in the middle of a round, which several devices that hang would make endless. */
    if (!scanner->redoing)
        stuck_review(&scanner->stuck, 2 * machine->config.check_usec);
    if (scanner->only_callers_ask && root_is_live(machine->probe.root))
        scanner->callers_debt = MAX(scanner->callers_debt, now_usec(CLOCK_MONOTONIC)) + TICKET_USEC;
    scanner->is_for_callers = scanner->only_callers_ask;
    scanner->only_callers_ask = false;
    scanner->running = scanner->needed;
    scanner->needed = 0;
    scanner->settles_at = 0;
    scanner->serving = scanner->issued;

    int r = job_start(machine->event, &kind, scanner, probe_budget_usec(&machine->probe),
                      &scanner->job);
    if (r < 0)
        fail(scanner, TEXT("cannot start a scan: %s", strerror(-r)));
    return 0;
}

static int on_check_timer(sd_event_source *source, uint64_t usec, void *userdata)
{
    struct scanner *scanner = userdata;

    scanner_request(scanner, scanner->check_needs);
    return 0;
}

void scanner_notice(struct scanner *scanner, unsigned needs)
{
    uint64_t now = now_usec(CLOCK_MONOTONIC);

    if (machine_override(scanner->machine))
        return;
    scanner->needed |= needs;
    scanner->only_callers_ask = false;
    scanner->unsettled_since = scanner->unsettled_since ?: now;
    scanner->settles_at = MIN(now + SETTLE_USEC, scanner->unsettled_since + LONGEST_BURST_USEC);
    schedule(scanner);
}

void scanner_request(struct scanner *scanner, unsigned needs)
{
    scanner->needed |= needs;
    scanner->only_callers_ask = false;
    schedule(scanner);
}

uint64_t scanner_take_ticket(struct scanner *scanner)
{
    scanner->only_callers_ask |= !scanner->needed;
    scanner->needed |= SCAN_ALL;
    scanner->issued++;
    schedule(scanner);
    return scanner->issued;
}

int scanner_init(struct scanner *scanner)
{
    sd_event *event = scanner->machine->event;

    scanner->check_needs = SCAN_ACCELERATORS;

    int r = timer_new(event, on_timer, scanner, &scanner->timer);
    return r < 0 ? r : timer_new(event, on_check_timer, scanner, &scanner->check_timer);
}

void scanner_clear(struct scanner *scanner)
{
    job_cancel(scanner->job);
    json_object_put(scanner->logged);
    stuck_clear(&scanner->stuck);
    sd_event_source_unref(scanner->timer);
    sd_event_source_unref(scanner->check_timer);
}
