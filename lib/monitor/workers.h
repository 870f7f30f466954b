/*
 * The one way to run work that may hang: requests to hwprobe-worker, each with a deadline.
 *
 * The kernel's requests share one worker and the vendors' another, so that a library that crashes
 * costs no value from sysfs. One device that hangs can block the others in its worker, as behind a
 * library's lock. So a timeout or a crash counts only against a request that was alone in its
 * worker. Otherwise each is sent again to a worker of its own.
 *
 * Nothing here waits, and nothing kills: a worker exits when its socket is shut.
 */
#pragma once

#include "device/source.h"
#include "monitor/call.h"

/* How long a sound driver takes at most, unless it is stalled. */
#define PATIENCE_USEC (700 * USEC_PER_MSEC)

struct request {
    /* Set by the caller. */
    json_object *message; /* owned */
    bool for_vendor;
    bool alone;           /* in a worker of its own, since it has hung before */
    uint64_t budget_usec; /* for each step */
    uint64_t start_usec;  /* until its first step */
    struct device *device;
    unsigned groups;
    bool is_repeat; /* the second of two reads of counters */
    void *userdata;

    /* `reply` is NULL unless `status` is STATUS_OK. The request is freed afterwards. */
    void (*on_end)(struct request *request, enum status status, json_object *reply);

    struct request *next;
    struct worker *worker;
    int64_t seq, worker_id;
    struct moment began;
    char step[96];
    uint64_t step_began, step_budget; /* by the running clock */
};

enum isolation {
    ISOLATE_ALL,
    ISOLATE_DRIVERS, /* a request goes to a worker once it is about to enter a driver */
    ISOLATE_NOTHING,
};

struct workers {
    /* Set by the caller. */
    struct clock *clock;
    struct root *root;
    const char *root_folder; /* or NULL */
    enum isolation isolation;
    bool is_inhibited; /* a vendor's request then ends as skipped */

    char *program;
    int spawn_error; /* of the last start that failed; the kernel's requests then run here */
    int epoll_fd;    /* -1 until it is needed */
    pid_t owner;
    struct worker *list;
    struct request *requests;
    int64_t last_id;
    struct handlers handlers;
};

void workers_init(struct workers *workers);

/* Shuts them all, and drops the requests without ending them. */
void workers_clear(struct workers *workers);

/* Readable when workers_dispatch() has work. */
int workers_fd(struct workers *workers);

/* Starts the kernel's worker before its first request, so that it loads meanwhile. */
void workers_start_early(struct workers *workers);

/* Sends a copy, which may have ended before this returns. Without memory it ends as skipped. */
void workers_send(struct workers *workers, struct request request);

/* Takes what has come, and ends the requests whose time is up. */
void workers_dispatch(struct workers *workers);

/* Drops the requests about a device that is going away. */
void workers_cancel(struct workers *workers, const struct device *device);

/* Lets the kernel's or the vendors' worker exit if it has no request; with `busy_too`, in any case.
 */
void workers_stop(struct workers *workers, bool for_vendor, bool busy_too);

/* Whether that worker is still there. One whose thread a driver holds is, although it was shut. */
bool workers_has(const struct workers *workers, int64_t id);

bool workers_has_pid(const struct workers *workers, pid_t pid);

/* Waits that long at most for the workers that were shut, so that they leave no zombies. */
void workers_reap(struct workers *workers, uint64_t usec);

/* Whether the request is the only one in its worker, and is past any start of a library or device.
 */
bool request_is_to_blame(const struct request *request);
