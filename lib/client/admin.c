#include "client/admin.h"

#include <fcntl.h>

#include "client/bus.h"
#include "client/remote.h"
#include "model/vocabulary.h"

static int keep_reply(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
    *(sd_bus_message **)userdata = sd.bus_message_ref(message);
    return 1;
}

/* With no fallback and no second try. A method that takes an `id` also takes a `user`. */
static int call(hwprobe *context, const char *method, const char *id, const char *user,
                sd_bus_message **reply)
{
    cleanup(bus_closep) sd_bus *bus = NULL;
    cleanup(bus_message_freep) sd_bus_message *message = NULL;
    cleanup(bus_slot_freep) sd_bus_slot *slot = NULL;
    const char *why = NULL;

    context_begin(context);
    if (libsystemd_load(&context->error) < 0)
        return -EHOSTUNREACH;

    int r = sd.bus_open_system(&bus);
    if (r < 0)
        return error_set(&context->error, -EHOSTUNREACH, "cannot reach hwprobed: %s", strerror(-r));
    r = sd.bus_message_new_method_call(bus, &message, BUS_NAME, BUS_PATH, BUS_INTERFACE, method);
    if (r >= 0 && id)
        r = sd.bus_message_append(message, "ss", id, user);
    if (r >= 0)
        r = sd.bus_call_async(bus, &slot, message, keep_reply, reply, UINT64_MAX);
    while (r >= 0 && !*reply)
        r = bus_advance(bus, context->deadline);
    if (r < 0)
        return error_set(&context->error, r, "cannot reach hwprobed: %s", strerror(-r));
    if ((r = -sd.bus_message_get_errno(*reply)) == 0)
        return 0;

    /* The bus answers for a daemon that is not installed, is masked, or fails to start. */
    bool is_away = streq(sd.bus_message_get_sender(*reply), "org.freedesktop.DBus") &&
                   r != -ENOBUFS && r != -EACCES;
    sd.bus_message_read(*reply, "s", &why);
    return error_set(&context->error, is_away ? -EHOSTUNREACH : r, "%s%s",
                     is_away ? "cannot reach hwprobed: " : "", why ?: strerror(-r));
}

int admin_get_history(hwprobe *context, json_object **ret_list)
{
    context_begin(context);
    return context_end(context, remote_get_history(context, ret_list));
}

int admin_acknowledge(hwprobe *context, const char *id, const char *user)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;
    uint32_t cleared = 0;

    int r = call(context, "AcknowledgeAs", id, user, &reply)
                ?: sd.bus_message_read(reply, "u", &cleared);
    return r < 0 ? context_end(context, r) : (int)MIN(cleared, (uint32_t)INT32_MAX);
}

int admin_inhibit(hwprobe *context)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;
    int fd = -1;

    int r = call(context, "Inhibit", NULL, NULL, &reply) ?: sd.bus_message_read(reply, "h", &fd);
    if (r >= 0 && (r = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0)
        r = negative_errno();
    return r < 0 ? context_end(context, r) : r;
}

int admin_rescan(hwprobe *context)
{
    cleanup(bus_message_freep) sd_bus_message *reply = NULL;

    return context_end(context, call(context, "Rescan", NULL, NULL, &reply));
}
