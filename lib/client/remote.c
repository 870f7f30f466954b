#include "client/remote.h"

#include <fcntl.h>

#include "client/admin.h"
#include "client/bus.h"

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

/* The bus answers for a daemon that is not installed, is masked, or fails to start. */
static bool is_away(sd_bus_message *reply)
{
    int code = sd.bus_message_get_errno(reply);

    return streq(sd.bus_message_get_sender(reply), "org.freedesktop.DBus") && code != ENOBUFS &&
           code != EACCES;
}

/* *reply is the caller's to release, also after a failure. */
static int call_once(hwprobe *context, const struct bus_call *call, uint64_t deadline,
                     sd_bus_message **reply)
{
    cleanup(bus_slot_freep) sd_bus_slot *slot = NULL;
    const char *why = NULL;

    bus_message_freep(reply);
    int r = context->bus ? 0 : sd.bus_open_system(&context->bus);
    if (r < 0)
        return error_set(&context->error, r,
                         "cannot reach hwprobed: cannot connect to the system bus: %s",
                         strerror(-r));

    r = bus_send(context->bus, call, keep_reply, reply, &slot)
            ?: streq(call->method, "Read") ? await_readings(context, reply)
                                           : await_reply(context->bus, reply, deadline);
    if (r < 0)
        return error_set(&context->error, r, "cannot reach hwprobed: %s",
                         r == -ENOBUFS ? BUS_IS_FULL
                         : r == -ETIMEDOUT || r == -ETIME
                             ? "it, or the bus, does not answer in time"
                             : strerror(-r));
    if ((r = -sd.bus_message_get_errno(*reply)) == 0)
        return 0;

    sd.bus_message_read(*reply, "s", &why);
    return error_set(&context->error, r,
                     is_away(*reply) ? "cannot reach hwprobed: %s; see: systemctl status hwprobed"
                                     : "%s",
                     why ?: strerror(-r));
}

static int ask_once(hwprobe *context, const struct bus_call *call, sd_bus_message **reply)
{
    int r = call_once(context, call, context_daemon_deadline(context), reply);

    if (r == -ETIMEDOUT && !*reply)
        context_note_silence(context);
    if (r == -ENOBUFS)
        context_warn(context, "cannot reach hwprobed: " BUS_IS_FULL);
    return r;
}

static int ask(hwprobe *context, struct bus_call call, sd_bus_message **reply)
{
    bool was_connected = context->bus;

    int r = libsystemd_load(&context->error);
    if (r < 0)
        return r;
    if (context_daemon_is_silent(context))
        return error_set(&context->error, -ETIMEDOUT, "hwprobed, or the bus, does not answer");

    call.autostart = !context->never_start_daemon;
    r = ask_once(context, &call, reply);
    if (r == 0)
        return 0;

    /* An old connection may have outlived the bus, or come through a fork. */
    bus_closep(&context->bus);
    return was_connected && r != -ETIMEDOUT && r != -ETIME ? ask_once(context, &call, reply) : r;
}

int remote_get(hwprobe *context, struct bus_call call, json_object **ret_value)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;

    return ask(context, call, &reply) ?: decode_value(reply, ret_value);
}

int remote_get_profile(hwprobe *context, json_object **ret_profile)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;
    const char *json;

    int r = ask(context, (struct bus_call){ "Describe" }, &reply);
    if (r < 0 || (r = sd.bus_message_read(reply, "s", &json)) < 0)
        return r;
    /* As it is: a newer daemon's keys and tags are not ours to drop. */
    return doc_parse(json, &context->error, ret_profile);
}

int admin_get_history(hwprobe *context, json_object **ret_list)
{
    context_begin(context);
    return context_end(context, remote_get(context, (struct bus_call){ "ListHistory" }, ret_list));
}

/* What changes something has no fallback and no second try, so it takes a new connection. */
static int command(hwprobe *context, struct bus_call call, sd_bus_message **reply)
{
    context_begin(context);
    bus_closep(&context->bus);
    call.autostart = true;

    int r = libsystemd_load(&context->error) ?: call_once(context, &call, context->deadline, reply);
    return !context->bus || (*reply && is_away(*reply)) ? -EHOSTUNREACH : r;
}

int admin_acknowledge(hwprobe *context, const char *id, const char *user)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;
    uint32_t cleared = 0;

    int r = command(context, (struct bus_call){ "AcknowledgeAs", .id = id, .user = user }, &reply)
                ?: sd.bus_message_read(reply, "u", &cleared);
    return r < 0 ? context_end(context, r) : (int)MIN(cleared, (uint32_t)INT32_MAX);
}

int admin_inhibit(hwprobe *context)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;
    int fd = -1;

    int r = command(context, (struct bus_call){ "Inhibit" }, &reply)
                ?: sd.bus_message_read(reply, "h", &fd);
    if (r >= 0 && (r = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0)
        r = negative_errno();
    return r < 0 ? context_end(context, r) : r;
}

int admin_rescan(hwprobe *context)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;

    return context_end(context, command(context, (struct bus_call){ "Rescan" }, &reply));
}
