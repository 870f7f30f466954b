/* Keeps the monitor's health state: from samples, the kernel's log and acknowledgements. */
#pragma once

#include "daemon/health/kmsg_reader.h"
#include "daemon/health/state_file.h"
#include "health/history.h"

enum health_need {
    HEALTH_PUBLISH = 1 << 0,
    HEALTH_PUBLISH_NOW = 1 << 1,  /* even if a scan is about to be published */
    HEALTH_ASK_BACKENDS = 1 << 2, /* the log says that what they last said is out of date */
};

struct health_updater {
    struct machine *machine;
    void (*on_need)(void *userdata, unsigned needs);
    void *userdata;

    struct kmsg_reader reader;
    struct state_file file;
    struct history history;
    sd_event_source *log_timer; /* gathers a burst of lines into one change */

    uint64_t log_due, last_told;
    bool has_news, is_grave, has_updated;
};

/* The first three members are set by the caller. */
int health_updater_init(struct health_updater *updater);
void health_updater_clear(struct health_updater *updater);

/* Before a profile is published. */
void health_updater_update(struct health_updater *updater, bool after_scan);

/*
 * Brings the history up to date, and returns the list of the faults that have ended, or NULL. `by`
 * is as for history_update().
 */
json_object *health_updater_record(struct health_updater *updater, const char *by);

/* Writes the state file if it has changed. */
void health_updater_save(struct health_updater *updater);

/* As health_state_acknowledge(). What it cleared is on disk and published when it returns. */
int health_updater_acknowledge(struct health_updater *updater, const char *id, const char *user);
