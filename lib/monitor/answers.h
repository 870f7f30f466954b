/*
 * answers.json: what backends have said of each device, and which devices are lost. It is the cache
 * that keeps a restart from waking a card or changing a tag, and it is how a snapshot replays.
 */
#pragma once

#include "monitor/state.h"

#define ANSWERS_FILE "answers.json"
#define SNAPSHOT_ANSWERS "/run/hwprobe/" ANSWERS_FILE

/* With the values of these groups. NULL without memory. */
json_object *answers_write(const struct monitor *monitor, unsigned groups);

/* Takes over such a document, which may be NULL or anything. */
void answers_load(struct monitor *monitor, json_object *saved);
void answers_load_snapshot(struct monitor *monitor);

/* Gives a new device what was saved of its present binding. Returns whether there was anything. */
bool answers_restore(struct monitor *monitor, struct device *device);

/* What a snapshot's backend says of the device. */
void answers_replay(const struct monitor *monitor, const struct device *device,
                    struct sample *sample);

/*
 * A driver says once, in a uevent, that it has given up on a GPU, and no file shows it. That holds
 * until the driver lets go of the device. `cures` is the uevent's list, the mildest first.
 */
int answers_note_wedged(struct monitor *monitor, const char *bus_id, const char *cures);
void answers_note_unbind(struct monitor *monitor, const char *bus_id);
