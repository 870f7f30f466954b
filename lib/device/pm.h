/*
 * Runtime power management: when a device may be read. It is judged only from files that wake
 * nothing and wait for no driver. Each other read restarts the driver's autosuspend timer, so a
 * device that could suspend is left alone for longer than that timer, again and again.
 */
#pragma once

#include "util/root.h"

/* From the most that may be read to the least. */
enum pm_access {
    PM_READ,
    PM_IDLE, /* only the files that do not put off its suspend */
    PM_SUSPENDED,
};

enum pm_purpose { PM_FOR_POLL, PM_FOR_CLIENT };

/* A zeroed one is that of a device which has not been read. */
struct pm_state {
    bool is_known; /* the device has a runtime_status */
    bool suspended;
    bool has_failed;   /* its last suspend or resume did, and the kernel tries no more */
    bool autosuspends; /* it is awake, and would suspend if left alone */
    bool in_use;       /* at its last sample of the load */
    uint64_t read_usec;

    /* For clients. */
    uint64_t read_until; /* 0 while it is in use, or cannot suspend */
    uint64_t idle_until;
    unsigned reads;       /* since it was last in use or suspended */
    int64_t suspended_ms; /* its total when it was last read */
};

/* `folder` is the device's in sysfs, or "". A device without the file is not suspended. */
bool pm_is_suspended(struct root *root, const char *folder);

/* Brings the first four members up to date. */
void pm_refresh(struct root *root, const char *folder, struct pm_state *pm);

/* It also refreshes. */
enum pm_access pm_may_read(struct root *root, const char *folder, struct pm_state *pm,
                           enum pm_purpose purpose, uint64_t now);

/* After a client's read. `own_delay_usec` is for a driver whose delay sysfs does not show. */
void pm_note_client_read(struct root *root, const char *folder, struct pm_state *pm,
                         uint64_t own_delay_usec, uint64_t now);
