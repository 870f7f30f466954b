/*
 * Whether a device responds. Each witness has a standing of its own (model/standing.h), since
 * readable registers do not bring back a card that its library has lost. Doubts and losses are kept
 * among the answers, so they outlive the daemon, and last until the driver binds anew.
 */
#pragma once

#include "device/device.h"
#include "model/standing.h"

#define STATE_TOPIC "state"

struct testimony {
    const char *witness;
    enum evidence evidence;
    enum cause cause; /* these two for a failure or a death */
    const char *explanation;
};

/* Before and after all else that a scan does with the device. */
void state_recall(struct scan *scan, struct device *device);
void state_save(struct scan *scan, const struct device *device);

/* Call it also with no evidence: if that witness has the device as lost, it gives the verdict. */
void state_hear(struct scan *scan, struct device *device, struct testimony testimony);

/* An explanation from what was seen, for when nothing better is known. */
const char *state_explain(const struct device *device, const char *seen, char buffer[TEXT_SIZE]);
#define STATE_EXPLAIN(device, seen) state_explain(device, seen, (char[TEXT_SIZE]){ 0 })
