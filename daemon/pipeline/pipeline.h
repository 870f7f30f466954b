#pragma once

#include "daemon/health/health.h"
#include "daemon/pipeline/publisher.h"
#include "daemon/pipeline/scanner.h"

/*
 * How a change moves through the daemon:
 *
 *     watchers -> scanner -> monitor -> health -> publisher -> callbacks, which are the bus
 *
 * A watcher only ever asks for a scan. What has changed is found by comparing two profiles.
 * pipeline.c alone says what follows what.
 */

struct pipeline {
    struct machine *machine;
    struct scanner scanner;
    struct health_updater updater;
    struct publisher publisher;

    json_object *last_profile; /* that was published, also by the last daemon; or NULL */
    struct tag_waits tag_waits;

    /* By the monitor's clock: since when it has had something that is not published; or 0. */
    uint64_t changed_usec;
    bool has_scanned;  /* since the last publication */
    bool is_unsettled; /* the last scan is not to be published, and another follows */
    bool is_reading;
    int sensors_result; /* as last logged */

    json_object *readings; /* of the last read, or NULL */
    uint64_t readings_generation;
};

int pipeline_init(struct pipeline *pipeline, struct machine *machine,
                  struct publisher_callbacks callbacks);
void pipeline_clear(struct pipeline *pipeline);

/* Readings that all callers share for a moment. Else NULL: then `on_readings` follows. */
json_object *pipeline_get_readings(struct pipeline *pipeline);
