/* All that is remembered of one device, or of the machine, and the rules that open and clear it. */
#pragma once

#include "device/ports.h"
#include "model/doc.h"
#include "model/findings.h"
#include "util/clock.h"

/* One kind of finding of one device, whether or not it is open now. */
struct tracked_finding {
    enum finding finding;
    int64_t since_usec, last_usec; /* by the wall clock */
    int64_t count;                 /* 0 while it is closed */
    int64_t level;                 /* above 0 while a check says that it holds */
    int64_t accepted_level;
    int64_t total, logged_total;           /* the counter's last value, and the log's word for it */
    int64_t cured_usec, cured_before_usec; /* the last two times that its action cleared it */
    int64_t peak;                          /* the most that there were of something, in this boot */
    char detail[320];

    /* These are not saved. The times are by the steady clock. */
    int64_t debounce_usec; /* when it opens if it lasts; 0 if it is not waiting */
    int64_t mark,
        mark_usec;     /* a rate's starting point; or how many lines have come, and since when */
    int64_t line_usec; /* when the last of those came */
    bool awaits_start; /* see LOG_EVENT_BEFORE_START */
    bool has_slept;    /* since it last happened */
};

/* How well a device has worked. In part: another driver stood in for its own, as nouveau does. */
enum { WORKED_NEVER, WORKED_IN_PART, WORKED_FULLY };

struct port_health {
    int64_t best_mbps; /* 0 until it has been active. It alone is saved */
    int64_t link_downed,
        symbol_error; /* one more than the counter's last value; 0 if it has none */
    bool is_active;
};

struct device_health {
    char id[96], name[128], vendor[32], kind[32], bus_id[32], pci_id[16], uuid[97];
    char root_port[32], serial[64], slot[32];
    int64_t fixed;                       /* true or false */
    int64_t worked, worked_in_this_boot; /* at its best */
    int64_t binding;
    struct port_health ports[MOST_PORTS];
    int64_t last_xid; /* in this boot, or 0 */
    struct tracked_finding *entries;
    size_t n_entries;

    /* These are not saved. */
    bool present, was_checked, is_ignored;
    char first_error[128];              /* that its driver has logged since it last started */
    int64_t uptime;                     /* see struct observations */
    int64_t port_losses, symbol_errors; /* since the daemon started */
};

#define TRACKED_FOREACH(tracked_, health)                                                          \
    for (struct tracked_finding * (tracked_) = (health)->entries;                                  \
         (tracked_) && (tracked_) < (health)->entries + (health)->n_entries; (tracked_)++)

static inline bool device_health_is_nic(const struct device_health *health)
{
    return streq(health->kind, "nic");
}

void device_health_clear(struct device_health *health);

/* The first gives NULL if there is none, and the second only without memory. */
struct tracked_finding *device_health_find(const struct device_health *health,
                                           enum finding finding);
struct tracked_finding *device_health_track(struct device_health *health, enum finding finding);

/* It has happened once more. The third time in a week, after two cures, it also escalates. */
int device_health_raise(struct device_health *health, enum finding finding, const char *detail,
                        int64_t wall_usec);

/* Closes a finding without counting that as a cure. */
void device_health_close(struct device_health *health, enum finding finding);

/* Cures what a reset cures, unless it has happened again since `before_usec`. */
void device_health_was_reset(struct device_health *health, int64_t before_usec, int64_t wall_usec);
void device_health_was_rebooted(struct device_health *health, int64_t wall_usec);

/* The log tells of a reset at that time, which is no cure for what a counter has shown since. */
void device_health_log_says_reset(struct device_health *health, int64_t wall_usec);

/* A failed resume is over once the device has slept and resumed with no new failure. */
void device_health_note_sleep(struct device_health *health);
void device_health_note_resume(struct device_health *health);

/* Closes what the log said of an external device before it was plugged in again. */
void device_health_was_replugged(struct device_health *health);

/* Closes what has been quiet for long enough. */
void device_health_age(struct device_health *health, int64_t wall_usec);

/* Closes all but what the hardware still says, and returns how many findings that was. */
int device_health_acknowledge(struct device_health *health);
