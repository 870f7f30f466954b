/* The object on the bus. dbus/org.hwprobe.Probe1.xml documents it, and a test holds the two
 * together. */
#pragma once

#include "daemon/bus/reading_calls.h"
#include "daemon/bus/waiters.h"
#include "daemon/pipeline/pipeline.h"

/* What its handlers are given. */
struct object {
    sd_bus *bus;
    struct pipeline *pipeline;
    struct waiters rescans;
    struct reading_calls readers;
};

int object_add(struct object *object);
int object_signal_changes(struct object *object, const struct publication *before);
int object_signal_event(struct object *object, json_object *event);
