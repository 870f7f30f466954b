/* What the monitor holds. Its owner uses monitor.h, and may read the members that say so. */
#pragma once

#include "health/health_state.h"
#include "monitor/workers.h"

enum need {
    NEED_HOST = 1 << 0,    /* a scan of everything */
    NEED_DEVICES = 1 << 1, /* a scan of the accelerators and the memory */
    NEED_SUPPLY = 1 << 2,
    NEED_FACTS = 1 << 3, /* with a scan: ask the backends again, whatever is known */
    NEED_THERMAL = 1 << 4,
    NEED_COUNTERS = 1 << 5,
    NEED_LOAD = 1 << 6, /* this and the next two are a client's read */
    NEED_PROCESSES = 1 << 7,
    NEED_QUICK = 1 << 8, /* only what one read of the files that wake nothing gives */
    NEED_POLL = 1 << 9,  /* the monitor's own, for which nobody waits */

    NEED_HOST_SENSORS = 1 << 10, /* of NEED_THERMAL, what a read leaves out */

    NEED_SCAN = NEED_HOST | NEED_DEVICES | NEED_SUPPLY | NEED_FACTS,
    NEED_SAMPLE = NEED_THERMAL | NEED_COUNTERS,
    NEED_READ = NEED_LOAD | NEED_PROCESSES | NEED_QUICK,
};

enum monitor_event {
    MONITOR_SCANNED = 1 << 0, /* see scan.result */
    MONITOR_CHANGED = 1 << 1, /* a view may have */
};

/* Callers share a read for this long, so that one who asks each second gets a new one each time. */
#define FRESH_USEC (800 * USEC_PER_MSEC)

/* Work in steps, which is begun again without each step that hangs. */
struct stepped {
    unsigned wanted, running; /* enum need */
    bool pending;             /* a request is under way */
    struct strv skip;
    int result; /* of the last, and its words */
    struct error error;
};

/* A step that has hung, and is no device: a thermal zone, a CPU's chip, a battery. */
struct hung_step {
    char name[96];
    const struct stepped *of;
    struct source source;
};

struct monitor {
    /* The owner's to set, at any time. */
    const struct config *config;
    const char *override;       /* a saved profile that stands in for the machine, or NULL */
    const char *runtime_folder; /* in which a pause for a repair shows; see inhibit.h. Or NULL */
    bool polls;                 /* by itself, at the config's intervals */
    bool never_wake;            /* not even once, for facts that nothing has cached */
    bool never_retries;         /* what has hung once */
    bool reads_often;           /* so even its first read is one of a series */
    bool skip_windows;
    bool resumed;          /* the machine is known to have been suspended */
    json_object *readings; /* that a client has from the daemon, for a read of only the processes */
    void (*warn)(void *userdata, const char *message);
    void *userdata;

    /* The owner may read these. */
    struct root *root;
    struct clock clock;
    struct workers workers;
    struct devices devices;
    struct health_state health;
    json_object *profile; /* of the last scan, without heat and health; or NULL */
    bool has_scanned;     /* `profile` is of this process, and not one that was recalled */
    struct stepped scan, sensors;

    unsigned events;
    bool has_warned_of_worker;
    struct hung_step *hung;
    size_t n_hung;
    json_object *tried_names; /* against IgnoreDevices, by the running scan */
    struct strv warned;       /* its entries that match none */

    json_object *saved;        /* an earlier process's answers.json, or a snapshot's */
    json_object *answers;      /* see struct scan */
    json_object *next_profile; /* of a scan that waits for its backends */
    bool is_stale;             /* a source has said something that the scan has not taken in */
    bool is_foreign;           /* the devices are those of a client's profile */
    bool is_incomplete;        /* the last scan could not read the CPUs or the memory */
    bool has_asked_facts;      /* in this scan */
    unsigned vanished;         /* how often this scan was begun again for that */
    uint64_t scan_began;
    struct host_health host;

    struct sensors host_sensors, alarms;
    int64_t round;
    bool is_reading, is_quick;
    bool is_series; /* this read came soon after the last */
    uint64_t read_began, read_ended;
    uint64_t answered_usec[2], linger_until[2]; /* of the kernel's requests, and of the vendors' */
    uint64_t last_poll, check_due, debounce_due;
};

static inline bool monitor_is_live(const struct monitor *monitor)
{
    return root_is_live(monitor->root);
}
