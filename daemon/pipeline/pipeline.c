#include "daemon/pipeline/pipeline.h"

#include "daemon/log.h"
#include "monitor/views.h"
#include <malloc.h>

/* How long a change waits for samples, so that a device and its temperature are one change. */
#define SAMPLE_WAIT_USEC (500 * USEC_PER_MSEC)

static bool has_published(const struct pipeline *pipeline)
{
    return pipeline->publisher.current.profile;
}

static void publish(struct pipeline *pipeline)
{
    cleanup(publication_clear) struct publication publication = { 0 };
    int r = publication_make(pipeline->machine, pipeline->last_profile, &pipeline->tag_waits,
                             &publication);

    if (r == 0) {
        cleanup(doc_freep) json_object *ended = health_updater_record(&pipeline->updater, NULL);

        r = publisher_publish(&pipeline->publisher, &publication, ended);
        doc_replace(&pipeline->last_profile, json_object_get(pipeline->publisher.current.profile));
    }
    if (r < 0)
        log_line(LOG_ERR, "Cannot publish the profile: %s", strerror(-r));
}

static void publish_change(struct pipeline *pipeline)
{
    uint64_t generation = pipeline->publisher.generation;

    health_updater_update(&pipeline->updater, pipeline->has_scanned);
    if (pipeline->has_scanned)
        health_updater_save(&pipeline->updater);
    publish(pipeline);
    if (generation != pipeline->publisher.generation)
        health_updater_save(&pipeline->updater);
#ifdef __GLIBC__
    /* A scan's messages take as much memory as all that is kept. */
    if (pipeline->has_scanned)
        malloc_trim(0);
#endif
    pipeline->changed_usec = 0;
    pipeline->has_scanned = false;
}

static void serve(struct pipeline *pipeline, const struct stepped *work)
{
    const struct publisher_callbacks *callbacks = &pipeline->publisher.callbacks;
    uint64_t ticket = scanner_serve(&pipeline->scanner);

    if (ticket)
        callbacks->on_served(callbacks->userdata, ticket,
                             work->result < 0 ? error_text(&work->error, work->result) : NULL);
}

static int take_scan(struct pipeline *pipeline)
{
    const struct stepped *scan = &pipeline->machine->monitor->scan;
    const char *failure = scan->result < 0 ? error_text(&scan->error, scan->result) : NULL;

    pipeline->is_unsettled = !scanner_take_scan(&pipeline->scanner, failure);
    pipeline->has_scanned |= !failure;
    if (failure && !pipeline->machine->monitor->has_scanned)
        return log_failure(scan->result, "%s", failure);
    if (failure) {
        log_line(LOG_ERR, "A scan failed, so the last profile stays: %s", failure);
        serve(pipeline, scan);
    }
    return 0;
}

static int take_sensors_result(struct pipeline *pipeline)
{
    const struct stepped *sensors = &pipeline->machine->monitor->sensors;

    if (sensors->result < 0 && pipeline->sensors_result == 0)
        log_line(LOG_ERR, "Cannot read the sensors: %s",
                 error_text(&sensors->error, sensors->result));
    pipeline->sensors_result = sensors->result;

    /* As with too many devices: to go on would be to say that nothing is hot. */
    return sensors->result == -E2BIG && !has_published(pipeline) ? -E2BIG : 0;
}

/* When what has changed is to be published, by the monitor's clock. */
static uint64_t publish_due(const struct pipeline *pipeline)
{
    const struct monitor *monitor = pipeline->machine->monitor;
    unsigned busy = monitor_busy(monitor);
    uint64_t tag_due = pipeline->tag_waits.next_usec ?: UINT64_MAX;

    if (pipeline->is_unsettled || !monitor->has_scanned)
        return UINT64_MAX;
    if (!pipeline->changed_usec)
        return tag_due;
    if (!(busy & (NEED_SCAN | NEED_SAMPLE)) && (pipeline->has_scanned || !(busy & NEED_POLL)))
        return 0;

    /* The first answer is whole, so that no gate opens for a card that is lost or hot. */
    return has_published(pipeline) ? MIN(tag_due, pipeline->changed_usec + SAMPLE_WAIT_USEC)
                                   : UINT64_MAX;
}

static void end_read(struct pipeline *pipeline)
{
    const struct publisher *publisher = &pipeline->publisher;

    pipeline->is_reading = false;
    pipeline->readings_generation = publisher->generation;
    doc_replace(&pipeline->readings,
                view_readings(pipeline->machine->monitor, publisher->current.profile));
    publisher->callbacks.on_readings(publisher->callbacks.userdata, pipeline->readings);
}

static void set_timer(struct pipeline *pipeline)
{
    struct machine *machine = pipeline->machine;
    uint64_t now = machine->monitor->clock.now_usec, due = publish_due(pipeline);
    uint64_t usec =
        MIN(monitor_timeout_usec(machine->monitor), due == UINT64_MAX ? due : MAX(due, now) - now);

    if (usec == UINT64_MAX)
        timer_stop(machine->dispatch_timer);
    else
        timer_set_in(machine->dispatch_timer, usec);
}

static int dispatch(struct pipeline *pipeline)
{
    struct monitor *monitor = pipeline->machine->monitor;
    unsigned events = monitor_dispatch(monitor), busy = monitor_busy(monitor);
    bool read_has_ended = pipeline->is_reading && !(busy & NEED_READ);

    if ((events & MONITOR_SCANNED && take_scan(pipeline) < 0) || take_sensors_result(pipeline) < 0)
        return sd_event_exit(pipeline->machine->event, EXIT_FAILURE);

    if (events & MONITOR_CHANGED && !pipeline->changed_usec)
        pipeline->changed_usec = monitor->clock.now_usec;

    bool rescan_has_ended = !pipeline->is_unsettled && !(busy & (NEED_SCAN | NEED_SAMPLE)) &&
                            scanner_can_serve(&pipeline->scanner);

    /* Whoever gets an answer finds the same in the properties. */
    if (publish_due(pipeline) <= monitor->clock.now_usec ||
        ((read_has_ended || rescan_has_ended) && pipeline->changed_usec && !pipeline->is_unsettled))
        publish_change(pipeline);
    if (rescan_has_ended)
        serve(pipeline, &monitor->sensors);
    set_timer(pipeline);
    if (read_has_ended)
        end_read(pipeline);
    return 0;
}

static int on_timer(sd_event_source *source, uint64_t usec, void *userdata)
{
    return dispatch(userdata);
}

static int on_readable(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
    return dispatch(userdata);
}

static void on_health(void *userdata, unsigned needs)
{
    struct pipeline *pipeline = userdata;
    bool is_due_anyway = pipeline->changed_usec || pipeline->is_unsettled;

    if (has_published(pipeline) &&
        (needs & HEALTH_PUBLISH_NOW || (needs & HEALTH_PUBLISH && !is_due_anyway))) {
        clock_tick(&pipeline->machine->monitor->clock);
        publish(pipeline);
        timer_set(pipeline->machine->dispatch_timer, 0);
    }
    if (needs & HEALTH_ASK_BACKENDS)
        scanner_request(&pipeline->scanner, NEED_DEVICES | NEED_FACTS | NEED_COUNTERS);
}

json_object *pipeline_get_readings(struct pipeline *pipeline)
{
    struct monitor *monitor = pipeline->machine->monitor;

    clock_tick(&monitor->clock);
    if (pipeline->is_reading)
        return NULL;
    if (pipeline->readings && pipeline->readings_generation == pipeline->publisher.generation &&
        monitor->clock.now_usec - monitor->read_began < FRESH_USEC)
        return pipeline->readings;

    pipeline->is_reading = true;
    machine_request(pipeline->machine, NEED_LOAD);
    return NULL;
}

int pipeline_init(struct pipeline *pipeline, struct machine *machine,
                  struct publisher_callbacks callbacks)
{
    *pipeline = (struct pipeline){
        .machine = machine,
        .scanner = { machine },
        .updater = { machine, on_health, pipeline },
        .publisher = { machine, callbacks },
    };

    int r = timer_new(machine->event, on_timer, pipeline, &machine->dispatch_timer);
    if (r < 0 || (r = monitor_fd(machine->monitor)) < 0 ||
        (r = sd_event_add_io(machine->event, NULL, r, EPOLLIN, on_readable, pipeline)) < 0 ||
        (r = scanner_init(&pipeline->scanner)) < 0 ||
        (r = health_updater_init(&pipeline->updater)) < 0)
        return r;
    return publisher_init(&pipeline->publisher);
}

void pipeline_clear(struct pipeline *pipeline)
{
    scanner_clear(&pipeline->scanner);
    health_updater_clear(&pipeline->updater);
    publisher_clear(&pipeline->publisher);
    tag_waits_clear(&pipeline->tag_waits);
    json_object_put(pipeline->last_profile);
    json_object_put(pipeline->readings);
}
