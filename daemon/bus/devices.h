/* An object for each accelerator, below an ObjectManager. dbus/org.hwprobe.Device1.xml has it. */
#pragma once

#include <systemd/sd-bus.h>

#include "daemon/pipeline/publisher.h"

struct device_objects {
    sd_bus *bus;
    const struct publication *publication; /* that they show */
    json_object *indexed, *by_id;          /* a profile, and its accelerators */
};

int device_objects_add(struct device_objects *objects);
void device_objects_clear(struct device_objects *objects);

/* Signals what came, went and changed since `before`. */
int devices_signal_changes(struct device_objects *objects, const struct publication *before);

/* Appends the paths of these accelerators as "ao". */
int devices_append_paths(sd_bus_message *message, json_object *devices);
