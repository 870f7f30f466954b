#include "client/acknowledge.h"

#include "client/bus.h"
#include "client/context.h"
#include "model/vocabulary.h"

static int keep_reply(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
    *(sd_bus_message **)userdata = sd.bus_message_ref(message);
    return 1;
}

/* With no fallback and no second try: only the daemon has anything to clear. */
static int call(hwprobe *context, const char *id)
{
    cleanup(bus_closep) sd_bus *bus = NULL;
    cleanup(bus_message_freep) sd_bus_message *message = NULL, *reply = NULL;
    cleanup(bus_slot_freep) sd_bus_slot *slot = NULL;
    const char *why = NULL;
    uint32_t cleared = 0;

    int r = sd.bus_open_system(&bus);
    if (r >= 0)
        r = sd.bus_message_new_method_call(bus, &message, BUS_NAME, BUS_PATH, BUS_INTERFACE,
                                           "Acknowledge");
    if (r >= 0 && (r = sd.bus_message_append(message, "s", id)) >= 0)
        r = sd.bus_call_async(bus, &slot, message, keep_reply, &reply, UINT64_MAX);
    while (r >= 0 && !reply)
        r = bus_advance(bus, context->deadline);
    if (r < 0)
        return error_set(&context->error, r, "cannot reach hwprobed: %s", strerror(-r));

    if ((r = -sd.bus_message_get_errno(reply)) < 0) {
        sd.bus_message_read(reply, "s", &why);
        return error_set(&context->error, r, "%s%s",
                         r == -EHOSTUNREACH ? "cannot reach hwprobed: " : "", why ?: strerror(-r));
    }
    r = sd.bus_message_read(reply, "u", &cleared);
    return r < 0 ? r : (int)MIN(cleared, (uint32_t)INT32_MAX);
}

int acknowledge_findings(hwprobe *context, const char *id)
{
    context_begin(context);
    return context_end(context, libsystemd_load(&context->error) ?: call(context, id));
}
