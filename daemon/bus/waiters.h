/* Calls that await their reply: for a scan until their ticket is served, or for readings. */
#pragma once

#include <systemd/sd-bus.h>

struct waiters {
    struct waiter {
        sd_bus_message *call;
        uint64_t ticket;
        sd_bus_message_handler_t handler; /* handles it again; with NULL the reply is empty */
        void *userdata;
    } * items;
    size_t count;
};

int waiters_add(struct waiters *waiters, struct waiter waiter);

/* Replies to those with this ticket or an earlier one; with `failure`, as an error. */
void waiters_release(struct waiters *waiters, uint64_t ticket, const char *failure);
