/* The connection to the bus, which the publisher calls back. It only answers and passes on. */
#pragma once

#include "daemon/bus/devices.h"
#include "daemon/bus/object.h"

struct bus {
    /* Set by the caller. It is told of each connection that takes the first one's place. */
    void (*on_connection)(void *userdata, sd_bus *connection);
    void *userdata;

    struct object object;
    struct device_objects devices;
    sd_event_source *backlog_timer; /* checks that the bus reads what we have sent */
    bool has_backlog;
};

/* It logs its own failure. The name is taken with the first profile. */
int bus_connect(struct bus *bus, struct pipeline *pipeline);
void bus_clear(struct bus *bus);

struct publisher_callbacks bus_callbacks(struct bus *bus);
