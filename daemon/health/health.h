/* The pipeline's stage that keeps the machine's ledger: from scans, the log, and people. */
#pragma once

#include "daemon/health/kmsg_reader.h"
#include "daemon/health/state_file.h"

enum health_need {
    HEALTH_PUBLISH = 1 << 0,
    HEALTH_PUBLISH_NOW = 1 << 1, /* even if a scan is about to be published */
    HEALTH_CHECK = 1 << 2,       /* to see whether something has lasted */
    HEALTH_ASK_TOOLS = 1 << 3,   /* the log says that what they last said is out of date */
};

struct health_updater {
    struct machine *machine;
    void (*on_need)(void *userdata, unsigned needs);
    void *userdata;

    struct kmsg_reader reader;
    struct state_file file;
    sd_event_source *log_timer;      /* gathers a burst of lines into one change */
    sd_event_source *debounce_timer; /* for a finding that has yet to last */
    uint64_t log_due, last_told;
    bool has_news, is_grave, has_looked;
};

/* The first three members are set by the caller. */
int health_updater_init(struct health_updater *updater);
void health_updater_clear(struct health_updater *updater);

/* `evidence` (see checks.h) goes with the machine's newest scan. */
void health_updater_take_scan(struct health_updater *updater, json_object *evidence);

/* As health_state_acknowledge(). What it cleared is on disk and published when it returns. */
int health_updater_acknowledge(struct health_updater *updater, const char *id);
