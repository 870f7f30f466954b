/* Temperature sensors as they were last read, and the state that follows for each. */
#pragma once

#include "model/doc.h"
#include "model/thermal.h"

struct sensor {
    char id[128];
    char label[64];
    char source[96]; /* the zone, chip or accelerator that it is read from */
    char accelerator[96];
    struct thermal_limits limits;
    int64_t temp_mc; /* 0 if it is unknown, which no working sensor reads */
    int64_t power_mw;
    bool has_power;
    bool throttling;
    bool asleep;
    bool unanswered; /* its reader hung or failed, which says nothing of the heat */
    int64_t throttle_count, throttle_files; /* of the CPUs' counters */

    /* From sensors_update(). */
    enum thermal_state state;
    enum thermal_state by_temperature; /* of the last real reading, for the hysteresis */
    int64_t throttled_until;
};

/* A zeroed one is empty. */
struct sensors {
    struct sensor *items;
    size_t count;
};

void sensors_clear(struct sensors *sensors);

/* Adds a copy, and returns that. NULL without memory. */
struct sensor *sensors_add(struct sensors *sensors, const struct sensor *sensor);

/* Adds those of `from` that have this source, without their readings. Returns how many. */
size_t sensors_add_unread(struct sensors *sensors, const struct sensors *from, const char *source,
                          bool unanswered);

/*
 * Replaces `sensors` with `fresh`, which it empties, and gives each its state. One that is new to
 * the list goes on from its state in `alarms`. CPUs count as throttled for `hold_usec` after a
 * rise.
 */
void sensors_update(struct sensors *sensors, struct sensors *fresh, const struct sensors *alarms,
                    int64_t now, int64_t hold_usec);

bool sensor_is_worse(const struct sensor *sensor, const struct sensor *than);

/* The sensor in the worst state, or NULL if there is none. */
const struct sensor *sensors_worst(const struct sensors *sensors);

/* For clients: records with the keys in sensor_keys. NULL without memory. */
json_object *sensors_to_json(const struct sensors *sensors);

/* For a worker's reply and for answers.json: those that are `at_least` this hot, and back. */
json_object *sensors_write(const struct sensors *sensors, enum thermal_state at_least);
int sensors_read(json_object *list, struct sensors *sensors);
