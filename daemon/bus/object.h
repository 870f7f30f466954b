/* The object on the bus. dbus/org.hwprobe.Probe1.xml documents it, and a test holds the two
 * together. */
#pragma once

#include "daemon/bus/waiters.h"
#include "daemon/pipeline/pipeline.h"

/* What its handlers are given. */
struct object {
    sd_bus *bus;
    struct pipeline *pipeline;
    struct waiters rescans, readers;
    json_object *served; /* the readings, while the readers are being handled again */
    json_object *blank;  /* those of a profile that has no device to read */
};

int object_add(struct object *object);
/* Fails the calls that wait. */
void object_clear(struct object *object);
/* Answers the calls that wait for readings, which are NULL if memory ran out. */
void object_serve_readings(struct object *object, json_object *readings);
int object_signal_changes(struct object *object, const struct publication *before);
int object_signal_event(struct object *object, json_object *event);
