#include "client/remote.h"

#include "client/bus.h"
#include "client/decode.h"

static int keep_reply(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
    *(sd_bus_message **)userdata = sd.bus_message_ref(message);
    return 1;
}

#define PING_GAP_USEC (250 * USEC_PER_MSEC)

/* Longer than any of the daemon's own deadlines for a device. */
#define LONGEST_READ_USEC (120 * USEC_PER_SEC)

static int await_reply(sd_bus *bus, sd_bus_message *const *reply, uint64_t deadline)
{
    int r = 0;

    while (r >= 0 && !*reply)
        r = bus_advance(bus, deadline);
    return MIN(r, 0);
}

static int ping(hwprobe *context)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;
    cleanup(bus_slot_freep) sd_bus_slot *slot = NULL;

    return bus_send(context->bus, &(struct bus_call){ .property = "Generation" }, keep_reply,
                    &reply, &slot)
               ?: await_reply(context->bus, &reply, context_daemon_deadline(context));
}

/*
 * A vendor's library may take many seconds to start, and would take as long for us. So a daemon
 * that answers other calls is waited for. -ETIME if that leaves us only the time to read by
 * ourselves.
 */
static int await_readings(hwprobe *context, sd_bus_message *const *reply)
{
    uint64_t now = now_usec(CLOCK_MONOTONIC);
    uint64_t end = now + MIN(LONGEST_READ_USEC, (MAX(context->deadline, now) - now) / 2);
    int r = 0;

    for (; r == 0 && !*reply && now < end; now = now_usec(CLOCK_MONOTONIC))
        if ((r = await_reply(context->bus, reply, MIN(now + PING_GAP_USEC, end))) == -ETIMEDOUT)
            r = ping(context);
    return *reply ? 0 : r ?: -ETIME;
}

static int call_once(hwprobe *context, const struct bus_call *call, sd_bus_message **ret_reply)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;
    cleanup(bus_slot_freep) sd_bus_slot *slot = NULL;
    uint64_t deadline = context_daemon_deadline(context);
    const char *why = NULL;

    int r = context->bus ? 0 : sd.bus_open_system(&context->bus);
    if (r >= 0)
        r = bus_send(context->bus, call, keep_reply, &reply, &slot);
    if (r >= 0)
        r = streq(call->method, "Read") ? await_readings(context, &reply)
                                        : await_reply(context->bus, &reply, deadline);

    if (r == -ETIMEDOUT)
        context_note_silence(context);
    if (reply && (r = -sd.bus_message_get_errno(reply)) < 0)
        sd.bus_message_read(reply, "s", &why);
    if (r == -ENOBUFS)
        context_warn(context, "cannot reach hwprobed: " BUS_IS_FULL);
    if (r < 0)
        return error_set(&context->error, r, "cannot reach hwprobed: %s", why ?: strerror(-r));
    *ret_reply = steal(reply);
    return 0;
}

static int call_daemon(hwprobe *context, struct bus_call call, sd_bus_message **ret_reply)
{
    bool was_connected = context->bus;

    int r = libsystemd_load(&context->error);
    if (r < 0)
        return r;
    if (context_daemon_is_silent(context))
        return error_set(&context->error, -ETIMEDOUT, "hwprobed, or the bus, does not answer");

    call.autostart = !context->never_start_daemon;
    r = call_once(context, &call, ret_reply);
    if (r == 0)
        return 0;

    /* An old connection may have outlived the bus, or come through a fork. */
    bus_closep(&context->bus);
    return was_connected && r != -ETIMEDOUT && r != -ETIME ? call_once(context, &call, ret_reply)
                                                           : r;
}

static int get_value(hwprobe *context, struct bus_call call, json_object **ret_value)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;

    return call_daemon(context, call, &reply) ?: decode_value(reply, ret_value);
}

int remote_get_profile(hwprobe *context, json_object **ret_profile)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;
    const char *json;

    int r = call_daemon(context, (struct bus_call){ "Describe" }, &reply);
    if (r < 0 || (r = sd.bus_message_read(reply, "s", &json)) < 0)
        return r;
    /* As it is: a newer daemon's keys and tags are not ours to drop. */
    return doc_parse(json, &context->error, ret_profile);
}

int remote_get_property(hwprobe *context, const char *name, json_object **ret_value)
{
    return get_value(context, (struct bus_call){ .property = name }, ret_value);
}

int remote_get_sensors(hwprobe *context, json_object **ret_list)
{
    return get_value(context, (struct bus_call){ "ListSensors" }, ret_list);
}

int remote_get_readings(hwprobe *context, json_object **ret_list)
{
    return get_value(context, (struct bus_call){ "Read" }, ret_list);
}

int remote_get_history(hwprobe *context, json_object **ret_list)
{
    return get_value(context, (struct bus_call){ "ListHistory" }, ret_list);
}

int remote_get_events(hwprobe *context, json_object **ret_list)
{
    return get_value(context, (struct bus_call){ "ListEvents" }, ret_list);
}
