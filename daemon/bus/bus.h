/* The connection to the bus, which the publisher calls back. It only answers and passes on. */
#pragma once

#include "daemon/bus/devices.h"
#include "daemon/bus/object.h"

struct bus {
    struct object object;
    struct device_objects devices;
    sd_event_source *backlog_timer; /* runs while the bus leaves our messages unread */
    bool has_backlog;
};

/* It logs its own failure. The name is taken with the first profile. */
int bus_connect(struct bus *bus, struct pipeline *pipeline);
void bus_clear(struct bus *bus);

struct publisher_callbacks bus_callbacks(struct bus *bus);
