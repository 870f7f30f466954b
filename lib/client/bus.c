#include "client/bus.h"

#include <poll.h>

#include "model/vocabulary.h"
#include "util/text.h"

int bus_send(sd_bus *bus, const struct bus_call *call, sd_bus_message_handler_t on_reply,
             void *userdata, sd_bus_slot **ret_slot)
{
    cleanup(bus_message_freep) sd_bus_message *message = NULL;

    int r = sd.bus_message_new_method_call(
        bus, &message, call->destination ?: BUS_NAME, BUS_PATH,
        call->method ? BUS_INTERFACE : "org.freedesktop.DBus.Properties", call->method ?: "Get");
    if (r >= 0)
        r = sd.bus_message_set_auto_start(message, call->autostart);
    if (r >= 0 && !call->method)
        r = sd.bus_message_append(message, "ss", BUS_INTERFACE, call->property);
    if (r >= 0 && call->id)
        r = sd.bus_message_append(message, "ss", call->id, call->user);
    if (r >= 0 && streq(call->method, "ListEvents"))
        r = sd.bus_message_append(message, "t", (uint64_t)0);
    if (r >= 0)
        r = sd.bus_call_async(bus, ret_slot, message, on_reply, userdata, UINT64_MAX);
    return MIN(r, 0);
}

int bus_advance(sd_bus *bus, uint64_t deadline)
{
    int r = sd.bus_process(bus, NULL);
    if (r != 0)
        return MIN(r, 0);

    /* It looks once more after the deadline, in case it was we who were held up. */
    uint64_t now = now_usec(CLOCK_MONOTONIC);
    if (now >= deadline)
        return -ETIMEDOUT;
    poll(&(struct pollfd){ sd.bus_get_fd(bus), (short)sd.bus_get_events(bus) }, 1,
         (int)MIN((deadline - now) / USEC_PER_MSEC + 1, (uint64_t)INT32_MAX));
    return 0;
}

void bus_closep(sd_bus **bus)
{
    if (*bus)
        sd.bus_close_unref(steal(*bus));
}

void bus_slot_freep(sd_bus_slot **slot)
{
    if (*slot)
        sd.bus_slot_unref(steal(*slot));
}

void bus_message_freep(sd_bus_message **message)
{
    if (*message)
        sd.bus_message_unref(steal(*message));
}
