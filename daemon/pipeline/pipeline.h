/*
 * How a change moves through the daemon:
 *
 *     watchers -> [ scan -> sample -> judge -> publish ] -> the audience, which is the bus
 *
 * The warden keeps the ledger of health, from each scan and from the kernel's log, for the judge.
 * A watcher only ever says "look again". What differs is found by comparing editions. No stage
 * knows another: pipeline.c alone says what follows what.
 */
#pragma once

#include "daemon/health/health.h"
#include "daemon/pipeline/publisher.h"
#include "daemon/pipeline/sampler.h"
#include "daemon/pipeline/scanner.h"
#include "daemon/readings/reader.h"

struct pipeline {
    struct machine *machine;
    struct scanner scanner;
    struct sampler sampler;
    struct health_updater updater;
    struct judge judge;
    struct publisher publisher;
    struct reader reader; /* beside the stages: it runs only when a client asks */
    bool has_looked_twice;
    sd_event_source *publish_timer; /* for when the sample that should follow a scan is slow */
    sd_event_source *delay_timer;   /* for a tag that waits to come or go */
};

int pipeline_init(struct pipeline *pipeline, struct machine *machine,
                  struct publisher_callbacks callbacks);
void pipeline_clear(struct pipeline *pipeline);
