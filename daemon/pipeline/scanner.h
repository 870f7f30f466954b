#pragma once

#include "daemon/machine.h"

/* When to ask the monitor for a scan: after a burst of events, and for callers at a set rate. */

enum { SCAN_ALL = NEED_HOST | NEED_SAMPLE };

struct scanner {
    struct machine *machine;

    sd_event_source *timer, *heat_timer;
    unsigned needed, running; /* enum need */
    uint64_t unsettled_since, settles_at, last_end, last_heat;
    uint64_t issued, serving, served; /* tickets */
    bool only_callers_ask;            /* for the next scan */
    uint64_t callers_busy_until;      /* the rate limit for Rescan */
};

/* `machine` is set by the caller. */
int scanner_init(struct scanner *scanner);
void scanner_clear(struct scanner *scanner);

/* Scans once the burst of which this is part has settled. */
void scanner_notice(struct scanner *scanner, unsigned needs);

/* Reads the sensors as soon as the rate allows. */
void scanner_notice_heat(struct scanner *scanner);

/* Scans as soon as the rate allows. */
void scanner_request(struct scanner *scanner, unsigned needs);

/* The same for somebody who waits. Tickets count up, and one serves all before it. */
uint64_t scanner_take_ticket(struct scanner *scanner);

/* After each scan. False if events came meanwhile, so that it may have caught a device half way. */
bool scanner_take_scan(struct scanner *scanner, bool has_failed);

/* Whether somebody waits for a scan that has ended. */
bool scanner_can_serve(const struct scanner *scanner);

/* Once the samples after a scan are in too. Returns the newest ticket that this serves, or 0. */
uint64_t scanner_serve(struct scanner *scanner);
