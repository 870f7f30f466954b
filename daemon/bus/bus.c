#include "daemon/bus/bus.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <systemd/sd-daemon.h>

#include "daemon/log.h"
#include "daemon/timer.h"
#include "model/vocabulary.h"
#include "monitor/views.h"

/* Twice this, and the time to connect, is less than a client waits. */
#define BACKLOG_USEC (500 * USEC_PER_MSEC)

/* What the bus has yet to read from our socket. */
static int count_unread(const struct bus *bus)
{
    int bytes = 0;

    ioctl(sd_bus_get_fd(bus->object.bus), SIOCOUTQ, &bytes);
    return bytes;
}

/*
 * It may have read all the signals and then stopped, which only one more message shows. We write
 * nothing meanwhile, so any less shows that it reads.
 */
static bool has_stopped_reading(const struct bus *bus)
{
    uint64_t deadline = now_usec(CLOCK_MONOTONIC) + BACKLOG_USEC;

    sd_bus_call_method_async(bus->object.bus, NULL, "org.freedesktop.DBus", "/org/freedesktop/DBus",
                             "org.freedesktop.DBus", "GetId", NULL, NULL, "");

    int bytes = count_unread(bus);

    for (; bytes && count_unread(bus) >= bytes; usleep(1000))
        if (now_usec(CLOCK_MONOTONIC) >= deadline)
            return true;
    return false;
}

static int reconnect(struct bus *bus);

/*
 * dbus-daemon counts what it holds for a subscriber that has stopped against the connection that
 * sent it, and at its limit stops reading from that one. A new connection starts from nothing, and
 * that subscriber's full queue takes no more.
 */
static int on_backlog_timer(sd_event_source *source, uint64_t usec, void *userdata)
{
    struct bus *bus = userdata;
    bool is_stuck = has_stopped_reading(bus);

    if (is_stuck && !bus->has_backlog)
        log_line(LOG_WARNING, "The bus has stopped reading from us, most likely because a "
                              "subscriber to our signals is stopped or hung. Connecting anew.");
    if (is_stuck && reconnect(bus) == 0)
        is_stuck = false;
    if (!is_stuck && bus->has_backlog)
        log_line(LOG_NOTICE, "The bus reads from us again.");
    bus->has_backlog = is_stuck;
    if (is_stuck)
        timer_set_in(source, 4 * BACKLOG_USEC);
    return 0;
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

static int open_connection(sd_event *event, sd_bus **ret_bus)
{
    cleanup(sd_bus_close_unrefp) sd_bus *bus = NULL;
    int r = sd_bus_open_system(&bus);

    if (r >= 0)
        r = sd_bus_attach_event(bus, event, SD_EVENT_PRIORITY_NORMAL);
    if (r >= 0)
        r = sd_bus_match_signal(bus, NULL, "org.freedesktop.DBus.Local", NULL,
                                "org.freedesktop.DBus.Local", "Disconnected", on_disconnect, event);
    if (r >= 0)
        *ret_bus = steal(bus);
    return r;
}

int bus_connect(struct bus *bus, struct pipeline *pipeline)
{
    sd_event *event = pipeline->machine->event;
    const char *address = secure_getenv("DBUS_SYSTEM_BUS_ADDRESS");

    bus->object.pipeline = pipeline;

    int r = open_connection(event, &bus->object.bus);
    if (r >= 0)
        r = timer_new(event, on_backlog_timer, bus, &bus->backlog_timer);
    if (r < 0)
        return log_failure(r, "Cannot connect to the system bus%s: %s",
                           address ? TEXT(" at %s", address) : "", strerror(-r));

    /* Asked now, so that a second daemon does not get as far as writing the first one's files. */
    r = sd_bus_call_method(bus->object.bus, "org.freedesktop.DBus", "/org/freedesktop/DBus",
                           "org.freedesktop.DBus", "GetNameOwner", NULL, NULL, "s", BUS_NAME);
    return r >= 0 ? refuse_taken_name() : 0;
}

/* Only the daemon's own account may have the name, so only its own next connection can replace this
 * one. */
static int serve_on(struct bus *bus, sd_bus *connection, uint64_t flags)
{
    bus->object.bus = bus->devices.bus = connection;

    int r = object_add(&bus->object);
    if (r >= 0)
        r = device_objects_add(&bus->devices);

    return r < 0 ? r
                 : sd_bus_request_name(connection, BUS_NAME, SD_BUS_NAME_ALLOW_REPLACEMENT | flags);
}

/* Whether the bus itself runs, without waiting long for one that does not. */
static bool becomes_ready(sd_bus *connection)
{
    uint64_t deadline = now_usec(CLOCK_MONOTONIC) + BACKLOG_USEC;
    int r = 0;

    while (r >= 0 && sd_bus_is_ready(connection) <= 0 && now_usec(CLOCK_MONOTONIC) < deadline)
        if ((r = sd_bus_process(connection, NULL)) == 0)
            r = sd_bus_wait(connection, BACKLOG_USEC / 10);
    return sd_bus_is_ready(connection) > 0;
}

/* The bus notices that it is closed only by writing to it. Its callers then fail at once. */
static void drop_connection(sd_bus *old, sd_bus *current)
{
    cleanup(sd_bus_message_unrefp) sd_bus_message *signal = NULL;
    const char *name = "";

    sd_bus_get_unique_name(old, &name);
    name = TEXT("%s", name);
    sd_bus_close_unref(old);
    if (sd_bus_message_new_signal(current, &signal, BUS_PATH, BUS_INTERFACE, "Replaced") >= 0 &&
        sd_bus_message_set_destination(signal, name) >= 0)
        sd_bus_send(NULL, signal, NULL);
}

static int reconnect(struct bus *bus)
{
    cleanup(sd_bus_close_unrefp) sd_bus *connection = NULL;
    sd_bus *old = bus->object.bus;
    int r = open_connection(bus->object.pipeline->machine->event, &connection);

    if (r < 0 || !becomes_ready(connection) ||
        serve_on(bus, connection, SD_BUS_NAME_REPLACE_EXISTING) < 0) {
        bus->object.bus = bus->devices.bus = old;
        return -EAGAIN;
    }

    bus->on_connection(bus->userdata, connection);
    drop_connection(old, steal(connection));
    log_line(LOG_NOTICE, "The bus reads from us again.");
    bus->has_backlog = false;
    return 0;
}

static int take_name(struct bus *bus)
{
    bus->devices =
        (struct device_objects){ bus->object.bus, &bus->object.pipeline->publisher.current };

    int r = serve_on(bus, bus->object.bus, 0);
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
    if (sd_event_source_get_enabled(bus->backlog_timer, NULL) <= 0)
        timer_set_in(bus->backlog_timer, BACKLOG_USEC);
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
    object_serve_readings(&((struct bus *)userdata)->object, readings);
}

struct publisher_callbacks bus_callbacks(struct bus *bus)
{
    return (struct publisher_callbacks){ on_profile, on_event, on_served, on_readings, bus };
}

void bus_clear(struct bus *bus)
{
    object_clear(&bus->object);
    device_objects_clear(&bus->devices);
    sd_event_source_unref(bus->backlog_timer);
    /* A flush would wait for as long as the bus does not read. */
    if (bus->has_backlog)
        sd_bus_close(bus->object.bus);
    sd_bus_flush_close_unref(bus->object.bus);
}
