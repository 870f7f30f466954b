#include "daemon/bus/bus.h"

#include <systemd/sd-daemon.h>

#include "daemon/log.h"
#include "daemon/timer.h"
#include "model/vocabulary.h"
#include "monitor/views.h"

#define BACKLOG_USEC (2 * USEC_PER_SEC)

static uint64_t count_unsent(const struct bus *bus)
{
    uint64_t count = 0;

    sd_bus_get_n_queued_write(bus->object.bus, &count);
    return count;
}

/* dbus-daemon holds our signals for a subscriber that has stopped, and at its limit stops reading.
 */
static int on_backlog_timer(sd_event_source *source, uint64_t usec, void *userdata)
{
    struct bus *bus = userdata;
    uint64_t unsent = count_unsent(bus);

    if (unsent && !bus->has_backlog)
        log_line(LOG_ERR,
                 "The bus has stopped reading from us, so calls will time out. Most likely "
                 "a subscriber to our signals is stopped or hung: end or resume it.");
    if (!unsent && bus->has_backlog)
        log_line(LOG_NOTICE, "The bus reads from us again.");
    bus->has_backlog = unsent;
    if (unsent)
        timer_set_in(source, BACKLOG_USEC);
    return 0;
}

static void watch_backlog(struct bus *bus)
{
    if (count_unsent(bus) && sd_event_source_get_enabled(bus->backlog_timer, NULL) <= 0)
        timer_set_in(bus->backlog_timer, BACKLOG_USEC);
}

static int on_disconnect(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
    log_line(LOG_ERR, "Lost the connection to the bus.");
    return sd_event_exit(userdata, EXIT_FAILURE);
}

static int refuse_taken_name(void)
{
    return log_failure(-EEXIST,
                       "The name " BUS_NAME " is already taken: is another hwprobed running?");
}

int bus_connect(struct bus *bus, struct pipeline *pipeline)
{
    sd_event *event = pipeline->machine->event;
    const char *address = secure_getenv("DBUS_SYSTEM_BUS_ADDRESS");

    bus->object.pipeline = pipeline;

    int r = sd_bus_open_system(&bus->object.bus);
    if (r >= 0)
        r = sd_bus_attach_event(bus->object.bus, event, SD_EVENT_PRIORITY_NORMAL);
    if (r >= 0)
        r = timer_new(event, on_backlog_timer, bus, &bus->backlog_timer);
    if (r >= 0)
        r = sd_bus_match_signal(bus->object.bus, NULL, "org.freedesktop.DBus.Local", NULL,
                                "org.freedesktop.DBus.Local", "Disconnected", on_disconnect, event);
    if (r < 0)
        return log_failure(r, "Cannot connect to the system bus%s: %s",
                           address ? TEXT(" at %s", address) : "", strerror(-r));

    /* Asked now, so that a second daemon does not get as far as writing the first one's files. */
    r = sd_bus_call_method(bus->object.bus, "org.freedesktop.DBus", "/org/freedesktop/DBus",
                           "org.freedesktop.DBus", "GetNameOwner", NULL, NULL, "s", BUS_NAME);
    return r >= 0 ? refuse_taken_name() : 0;
}

static int take_name(struct bus *bus)
{
    bus->devices =
        (struct device_objects){ bus->object.bus, &bus->object.pipeline->publisher.current };

    int r = object_add(&bus->object);
    if (r >= 0)
        r = device_objects_add(&bus->devices);
    if (r >= 0)
        r = sd_bus_request_name(bus->object.bus, BUS_NAME, 0);
    if (r == -EEXIST)
        return refuse_taken_name();
    if (r < 0)
        return log_failure(r, "Cannot take the name " BUS_NAME ": %s%s", strerror(-r),
                           r == -EACCES ? ". The bus policy gives it to root and the hwprobe user; "
                                          "is " BUS_NAME ".conf installed?"
                                        : "");
    return 0;
}

static void start_serving(struct bus *bus)
{
    const struct publisher *publisher = &bus->object.pipeline->publisher;
    cleanup(doc_freep) json_object *sensors = view_sensor_records(publisher->machine->monitor);
    json_object *profile = publisher->current.profile;

    if (take_name(bus) < 0) {
        sd_event_exit(publisher->machine->event, EXIT_FAILURE);
        return;
    }
    log_line(LOG_INFO, "Ready. Class: %s; accelerators: %zu; sensors: %zu.",
             doc_string(profile, "hardware_class"), doc_length(profile_devices(profile)),
             doc_length(sensors));
    sd_notify(false, "READY=1");
}

static void on_profile(void *userdata, const struct publication *before)
{
    struct bus *bus = userdata;

    if (!before->profile) {
        start_serving(bus);
        return;
    }

    /* Devices first, so that whoever hears of the new Generation has heard of them. */
    int r = devices_signal_changes(&bus->devices, before);
    if (keep_error(&r, object_signal_changes(&bus->object, before)) < 0)
        log_line(LOG_ERR, "Cannot send PropertiesChanged: %s", strerror(-r));
    watch_backlog(bus);
}

static void on_event(void *userdata, json_object *event)
{
    int r = object_signal_event(&((struct bus *)userdata)->object, event);

    if (r < 0)
        log_line(LOG_ERR, "Cannot send an event: %s", strerror(-r));
}

static void on_served(void *userdata, uint64_t ticket, const char *failure)
{
    waiters_release(&((struct bus *)userdata)->object.rescans, ticket, failure);
}

static void on_readings(void *userdata, json_object *readings)
{
    reading_calls_serve(&((struct bus *)userdata)->object.readers, readings);
}

struct publisher_callbacks bus_callbacks(struct bus *bus)
{
    return (struct publisher_callbacks){ on_profile, on_event, on_served, on_readings, bus };
}

void bus_clear(struct bus *bus)
{
    waiters_release(&bus->object.rescans, UINT64_MAX, "hwprobed is stopping");
    reading_calls_clear(&bus->object.readers);
    device_objects_clear(&bus->devices);
    sd_event_source_unref(bus->backlog_timer);
    /* A flush would wait for as long as the bus does not read. */
    if (bus->has_backlog)
        sd_bus_close(bus->object.bus);
    sd_bus_flush_close_unref(bus->object.bus);
}
