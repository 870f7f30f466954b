#include "daemon/bus/waiters.h"

#include "model/vocabulary.h"
#include "util/base.h"

/* A caller that has gone escapes the bus's own limit on pending calls. */
enum { MOST_WAITERS = 4096 };

int waiters_add(struct waiters *waiters, struct waiter waiter)
{
    if (waiters->count >= MOST_WAITERS)
        return -ENOBUFS;
    if (array_grow(&waiters->items, waiters->count, sizeof *waiters->items) < 0)
        return -ENOMEM;
    sd_bus_message_ref(waiter.call);
    waiters->items[waiters->count++] = waiter;
    return 0;
}

static void handle_again(struct waiter waiter)
{
    cleanup(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;

    int r = sd_bus_message_rewind(waiter.call, true);
    if (r < 0 || (r = waiter.handler(waiter.call, waiter.userdata, &error)) < 0)
        sd_bus_reply_method_errno(waiter.call, -r, &error);
}

void waiters_release(struct waiters *waiters, uint64_t ticket, const char *failure)
{
    size_t kept = 0;

    for (size_t i = 0; i < waiters->count; i++) {
        struct waiter waiter = waiters->items[i];

        if (waiter.ticket > ticket) {
            waiters->items[kept++] = waiter;
            continue;
        }
        if (failure)
            sd_bus_reply_method_errorf(waiter.call, BUS_INTERFACE ".Error.ScanFailed", "%s",
                                       failure);
        else if (waiter.handler)
            handle_again(waiter);
        else
            sd_bus_reply_method_return(waiter.call, "");
        sd_bus_message_unref(waiter.call);
    }
    waiters->count = kept;
    if (!kept)
        free(steal(waiters->items));
}
