/*
 * GPUs whose driver has given up on them. It says so once, in a uevent, and no file shows it. So
 * the word is kept among the tools' answers, for as long as that binding of the driver lasts.
 */
#pragma once

#include "probe/context.h"

/* For the daemon, which hears the uevents: the device is wedged, or its driver has let it go. */
int wedged_note(struct probe *probe, const char *bus_id, const char *cures);
void wedged_forget(struct probe *probe, const char *bus_id);

/* For the scan: gives its verdict to a device that is wedged. */
struct scan;
struct device;
void wedged_judge(struct scan *scan, struct device *device);
