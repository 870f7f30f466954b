/*
 * All that is remembered of a machine's health. It is given the devices, the kernel's log and the
 * time; it reads nothing itself. report.h writes it into a profile, and store.h keeps it on disk.
 */
#pragma once

#include "health/inventory.h"
#include "log/parsers.h"

enum log_reach { LOG_UNREAD, LOG_READ_IN_PART, LOG_READ };

/* What a scan finds of the machine itself. */
struct host_health {
    struct moment began;
    bool is_live;
    bool is_linux;         /* and not WSL */
    int64_t memory_errors; /* -1 if they are not counted */
    char memory_controllers[64];
    json_object *identity; /* see host/identity.h; NULL where no memory is kept */
};

/* A zeroed one is empty, but for `devices`. */
struct health_state {
    const struct devices *devices;
    bool remembers;   /* it is kept on disk, and so can tell that a device is missing */
    bool is_one_scan; /* nobody will check again, so what has yet to last is shown as a notice */
    json_object *identity;
    struct device_health machine;
    struct inventory inventory;
    struct log_mark log_mark; /* in this boot */
    int64_t log_was_whole;    /* it has been read from this boot's first record */

    int64_t log_next_seq; /* the first record that may not have been read; 0 if none has */
    int64_t log_has_gap;  /* until the next boot, or an acknowledgement */
    int64_t was_lost;     /* the state file was damaged; until an acknowledgement */

    /* These are not saved. */
    bool is_unsaved; /* the state file cannot be written */
    bool is_new_boot,
        is_new_machine; /* than the saved state was of; until the history has been told */
    bool is_inhibited;
    struct log_message
        nameless_error; /* the first of a probe that may be under way, where it names no device */
    enum log_reach log_reach;
    bool log_matters;    /* there is a device that a line of the log could be about */
    bool has_pci_device; /* of the others the log has little but notices */
    char lacks[64];      /* words for `unchecked`, from the checks */
};

void health_state_clear(struct health_state *state);

/* Runs the checks on what the devices hold now. `now` is by the wall clock. */
int health_state_update(struct health_state *state, const struct host_health *host,
                        const struct config *config, int64_t now);

/* All that the kernel had kept has been read. */
void health_state_caught_up(struct health_state *state, bool from_boot);

/* `id` is a device's id, bus id, UUID or serial, a NIC's name, "machine" or "all". How many it
 * cleared, or -ENOENT. */
int health_state_acknowledge(struct health_state *state, const char *id);

/* The first time after `after` at which a finding opens if a sample still shows it; or 0. */
int64_t health_state_next_debounce(const struct health_state *state, int64_t after);

/* When a record of the running kernel was logged, by the wall clock. */
static inline int64_t record_wall_usec(const struct kmsg_record *record)
{
    int64_t age = (int64_t)now_usec(CLOCK_MONOTONIC) - record->usec;

    return MAX((int64_t)now_usec(CLOCK_REALTIME) - MAX(age, 0), 0);
}
