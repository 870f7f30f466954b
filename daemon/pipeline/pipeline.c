#include "daemon/pipeline/pipeline.h"

#include "daemon/log.h"
#include "daemon/timer.h"

#define SAMPLE_WAIT_USEC (500 * USEC_PER_MSEC)
/* At the start nobody is waiting for a change, and the first answer should be whole. */
#define FIRST_SAMPLE_WAIT_USEC (3 * USEC_PER_SEC)

static bool has_published(const struct pipeline *pipeline)
{
    return pipeline->publisher.current.profile;
}

static void publish(struct pipeline *pipeline)
{
    cleanup(publication_clear) struct publication publication = { 0 };

    timer_stop(pipeline->publish_timer);

    int r = judge_machine(&pipeline->judge, &publication)
                ?: publisher_publish(&pipeline->publisher, &publication);
    if (r < 0)
        log_line(LOG_ERR, "Cannot publish the profile: %s", strerror(-r));
    if (pipeline->judge.waits.next_usec)
        timer_set(pipeline->delay_timer, pipeline->judge.waits.next_usec);
    else
        timer_stop(pipeline->delay_timer);
}

static int on_publish_timer(sd_event_source *source, uint64_t usec, void *userdata)
{
    publish(userdata);
    return 0;
}

/* Unless its sample comes first, so that a device and its temperature are one change. */
static void publish_soon(struct pipeline *pipeline)
{
    /* A tag that follows the heat must not hold for a moment because nothing has been read yet. */
    if (!has_published(pipeline) && pipeline->machine->config.tags.count)
        return;
    if (sd_event_source_get_enabled(pipeline->publish_timer, NULL) <= 0)
        timer_set_in(pipeline->publish_timer,
                     has_published(pipeline) ? SAMPLE_WAIT_USEC : FIRST_SAMPLE_WAIT_USEC);
}

static void serve(const struct pipeline *pipeline, uint64_t ticket, const char *failure)
{
    const struct publisher_callbacks *callbacks = &pipeline->publisher.callbacks;

    if (ticket)
        callbacks->on_served(callbacks->userdata, ticket, failure);
}

static void on_scan(void *userdata, const struct scan_result *result)
{
    struct pipeline *pipeline = userdata;

    if (!result->failure && !result->same_devices)
        reader_let_go(&pipeline->reader);
    if (!result->failure)
        health_updater_take_scan(&pipeline->updater, result->evidence);

    if (result->failure && !has_published(pipeline)) {
        sd_event_exit(pipeline->machine->event, log_failure(EXIT_FAILURE, "%s", result->failure));
    } else if (result->failure) {
        log_line(LOG_ERR, "A scan failed, so the last profile stays: %s", result->failure);
        serve(pipeline, result->ticket, result->failure);
    } else if (!result->was_whole && result->same_devices && has_published(pipeline)) {
        publish(pipeline);
    } else {
        publish_soon(pipeline);
        sampler_follow_scan(&pipeline->sampler, result->ticket,
                            result->was_for_callers && result->same_devices);
    }
}

static void on_sample(void *userdata, const struct sample_result *result)
{
    struct pipeline *pipeline = userdata;

    /* As with too many devices: to go on would be to say that nothing is hot. */
    if (result->code == -E2BIG && !has_published(pipeline)) {
        sd_event_exit(pipeline->machine->event, EXIT_FAILURE);
        return;
    }
    if (result->devices_changed)
        scanner_request(&pipeline->scanner, SCAN_ACCELERATORS | SCAN_TOOLS);
    /* A card may have been lost while no daemon ran, and no gate should open for it meanwhile. */
    if (result->devices_changed && !has_published(pipeline) && !pipeline->has_looked_twice) {
        pipeline->has_looked_twice = true;
        return;
    }
    /* A newer scan is published with its own sample, unless callers are waiting on this one. */
    if (result->is_outdated && !result->ticket)
        return;
    publish(pipeline);
    serve(pipeline, result->ticket, result->failure);
}

static void on_health(void *userdata, unsigned needs)
{
    struct pipeline *pipeline = userdata;
    bool is_due_anyway = sd_event_source_get_enabled(pipeline->publish_timer, NULL) > 0;

    if (has_published(pipeline) &&
        ((needs & HEALTH_PUBLISH_NOW) || ((needs & HEALTH_PUBLISH) && !is_due_anyway)))
        publish(pipeline);
    if (needs & (HEALTH_CHECK | HEALTH_ASK_TOOLS))
        scanner_request(&pipeline->scanner,
                        SCAN_ACCELERATORS | (needs & HEALTH_ASK_TOOLS ? SCAN_TOOLS : 0));
}

int pipeline_init(struct pipeline *pipeline, struct machine *machine,
                  struct publisher_callbacks callbacks)
{
    *pipeline = (struct pipeline){
        .machine = machine,
        .scanner = { machine, on_scan, pipeline },
        .sampler = { machine, on_sample, pipeline },
        .updater = { machine, on_health, pipeline },
        .judge = { machine },
        .publisher = { machine, callbacks },
        .reader = { machine },
    };

    int r = timer_new(machine->event, on_publish_timer, pipeline, &pipeline->publish_timer);
    if (r < 0 ||
        (r = timer_new(machine->event, on_publish_timer, pipeline, &pipeline->delay_timer)) < 0 ||
        (r = scanner_init(&pipeline->scanner)) < 0 || (r = sampler_init(&pipeline->sampler)) < 0 ||
        (r = reader_init(&pipeline->reader)) < 0 ||
        (r = health_updater_init(&pipeline->updater)) < 0)
        return r;
    return publisher_init(&pipeline->publisher);
}

void pipeline_clear(struct pipeline *pipeline)
{
    scanner_clear(&pipeline->scanner);
    sampler_clear(&pipeline->sampler);
    reader_clear(&pipeline->reader);
    health_updater_clear(&pipeline->updater);
    judge_clear(&pipeline->judge);
    sd_event_source_unref(pipeline->delay_timer);
    publisher_clear(&pipeline->publisher);
    sd_event_source_unref(pipeline->publish_timer);
}
