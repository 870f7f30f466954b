/*
 * What tells the pipeline to look again. Each kind of watcher is a file in this folder. One that
 * cannot start says so, and the others carry on.
 */
#pragma once

#include <libudev.h>
#include <systemd/sd-bus.h>

#include "daemon/pipeline/pipeline.h"
#include "device/dev_watch.h"

struct watchers {
    struct pipeline *pipeline;
    struct udev_monitor *udev;
    sd_event_source *udev_source;
    bool from_udevd;
    struct udev_monitor *wedges;
    sd_event_source *wedges_source;
    struct dev_watch dev;
    struct nl_sock *thermal;
    int clock_fd;
    uint64_t asleep_usec;
};

void watch_udev(struct watchers *watchers);
void watch_udev_clear(struct watchers *watchers);
void watch_wedges(struct watchers *watchers);
void watch_wedges_clear(struct watchers *watchers);
/* Notes what any uevent says about a wedge. */
void watch_wedges_take(struct watchers *watchers, struct udev_device *device);
void watch_thermal(struct watchers *watchers);
void watch_thermal_clear(struct watchers *watchers);
void watch_nodes(struct watchers *watchers);
void watch_resume(struct watchers *watchers, sd_bus *bus);

/* The part of that which a new connection needs again. */
int watch_logind(struct watchers *watchers, sd_bus *bus);
