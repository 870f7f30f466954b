#include "daemon/pipeline/scanner.h"

/* Long enough to span the add, bind and node events of one device. */
#define SETTLE_USEC (30 * USEC_PER_MSEC)
/* Events that never settle are not allowed to keep the profile old for ever. */
#define LONGEST_BURST_USEC (2 * USEC_PER_SEC)
/* Between scans that any user can ask for. */
#define REQUEST_GAP_USEC (100 * USEC_PER_MSEC)
/* Callers get this many scans of real hardware at that pace, and then one a second. */
#define TICKET_USEC USEC_PER_SEC
enum { TICKET_BURST = 10 };

static bool somebody_waits(const struct scanner *scanner)
{
    return scanner->issued > scanner->served;
}

static void schedule(struct scanner *scanner)
{
    uint64_t at = scanner->last_end + REQUEST_GAP_USEC, burst = TICKET_BURST * TICKET_USEC;

    if (scanner->running || scanner->serving > scanner->served || !scanner->needed)
        return;
    if (scanner->settles_at && !somebody_waits(scanner))
        at = scanner->settles_at;
    else if (scanner->only_callers_ask && scanner->callers_busy_until > burst)
        at = MAX(at, scanner->callers_busy_until - burst);
    timer_set(scanner->timer, at);
}

static int on_timer(sd_event_source *source, uint64_t usec, void *userdata)
{
    struct scanner *scanner = userdata;
    struct monitor *monitor = scanner->machine->monitor;

    /* The end of the monitor's own scan would be taken for the end of this one. */
    if (monitor->scan.running)
        return 0;

    if (scanner->only_callers_ask && monitor_is_live(monitor))
        scanner->callers_busy_until =
            MAX(scanner->callers_busy_until, now_usec(CLOCK_MONOTONIC)) + TICKET_USEC;
    scanner->only_callers_ask = false;
    scanner->running = scanner->needed;
    scanner->needed = 0;
    scanner->settles_at = 0;
    scanner->serving = scanner->issued;
    machine_request(scanner->machine, scanner->running);
    return 0;
}

bool scanner_take_scan(struct scanner *scanner, bool has_failed)
{
    uint64_t now = now_usec(CLOCK_MONOTONIC);
    bool was_overtaken = !has_failed && scanner->settles_at &&
                         scanner->serving == scanner->served &&
                         now - scanner->unsettled_since < LONGEST_BURST_USEC;

    if (was_overtaken)
        scanner->needed |= SCAN_ALL;
    else
        scanner->unsettled_since = scanner->settles_at ? now : 0;

    /* The monitor's own scans set a pace at which callers' cost little more. */
    if (scanner->running)
        scanner->last_end = now;
    else
        scanner->only_callers_ask = false;
    scanner->running = 0;
    schedule(scanner);
    return !was_overtaken;
}

bool scanner_can_serve(const struct scanner *scanner)
{
    return !scanner->running && scanner->serving != scanner->served;
}

uint64_t scanner_serve(struct scanner *scanner)
{
    if (!scanner_can_serve(scanner))
        return 0;
    scanner->served = scanner->serving;
    schedule(scanner);
    return scanner->served;
}

static int on_heat_timer(sd_event_source *source, uint64_t usec, void *userdata)
{
    struct scanner *scanner = userdata;

    scanner->last_heat = now_usec(CLOCK_MONOTONIC);
    machine_request(scanner->machine, NEED_THERMAL);
    return 0;
}

void scanner_notice_heat(struct scanner *scanner)
{
    timer_set(scanner->heat_timer, scanner->last_heat + REQUEST_GAP_USEC);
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
    int r = timer_new(event, on_timer, scanner, &scanner->timer);

    return r < 0 ? r : timer_new(event, on_heat_timer, scanner, &scanner->heat_timer);
}

void scanner_clear(struct scanner *scanner)
{
    sd_event_source_unref(scanner->timer);
    sd_event_source_unref(scanner->heat_timer);
}
