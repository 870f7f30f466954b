/*
 * The one reader of the hardware, for the daemon, the library, `record` and `snapshot`. It owns the
 * devices, the deadlines and the rates. Only monitor_wait() and monitor_reap() wait. views.h has
 * the results.
 */
#pragma once

#include "monitor/state.h"

/* The config, the folder of a snapshot (or NULL) and `warn` have to outlive it. */
int monitor_new(const char *root_folder, const struct config *config,
                void (*warn)(void *userdata, const char *message), void *userdata,
                struct error *error, struct monitor **ret_monitor);
void monitor_free(struct monitor *monitor);

static inline void monitor_freep(struct monitor **monitor)
{
    monitor_free(*monitor);
}

/*
 * Goes on from an earlier process's answers.json and profile, so that nothing is woken and no tag
 * changes. It takes both over, and either may be NULL.
 */
void monitor_recall(struct monitor *monitor, json_object *answers, json_object *profile);

/* Makes the devices those of a profile that another process has scanned. */
int monitor_use_profile(struct monitor *monitor, json_object *profile);

/* `needs` are of enum need. With a scan, the samples follow it. Call monitor_dispatch() next. */
void monitor_request(struct monitor *monitor, unsigned needs);

/* Call monitor_dispatch() when this is readable, and after that many microseconds (UINT64_MAX:
 * never). */
int monitor_fd(struct monitor *monitor);
uint64_t monitor_timeout_usec(const struct monitor *monitor);

/* Returns the events of enum monitor_event since the last call. */
unsigned monitor_dispatch(struct monitor *monitor);

/* Which of NEED_SCAN, NEED_SAMPLE, NEED_READ and NEED_POLL are under way. */
unsigned monitor_busy(const struct monitor *monitor);

/*
 * Dispatches until all that was requested is done, and gives the first failure of a scan or of the
 * sensors. -ETIMEDOUT at `deadline`, which is on CLOCK_MONOTONIC.
 */
int monitor_wait(struct monitor *monitor, uint64_t deadline, struct error *error);

/* Waits a moment for the workers that are exiting, so that a library's caller has no zombies. */
void monitor_reap(struct monitor *monitor);

/* Whether idle workers stay, for 4 s at most, because a read is likely to follow. */
void monitor_keep_workers(struct monitor *monitor, bool keep);

/* A device is going: ends each library's hold on devices, for which an unbind would wait. */
void monitor_release_devices(struct monitor *monitor);
