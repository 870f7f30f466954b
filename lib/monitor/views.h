/* What is published: each is a view of the devices' latest samples, so that they cannot disagree.
 */
#pragma once

#include "monitor/state.h"

/* Runs the checks of health on what the devices hold now. During a scan it does nothing. */
int view_update_health(struct monitor *monitor);

/* A new profile, with heat, health and the administrator's tags. */
int view_profile(struct monitor *monitor, json_object **ret_profile);

/*
 * The same for a process that keeps no state, after it has updated the health and read what it may
 * of the kernel's log. A replay has no clock, so its findings are dated from the boot, and the same
 * tree always gives the same profile.
 */
int view_profile_alone(struct monitor *monitor, json_object **ret_profile);

/* The sensor in the worst state, until the next dispatch; or NULL if there is none. */
const struct sensor *view_worst_sensor(const struct monitor *monitor);

/* All sensors, as records with the keys in sensor_keys. These three give NULL without memory. */
json_object *view_sensor_records(const struct monitor *monitor);

/* What the last read gave for each accelerator of the profile. With no monitor, only the ids. */
json_object *view_readings(const struct monitor *monitor, json_object *profile);

/* answers.json as the cache of a daemon or a user. */
json_object *view_cache(const struct monitor *monitor);
