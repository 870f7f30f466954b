/* Selectors such as "cuda mem>=20G": conditions on one device. See hwprobe-conditions(7). */
#pragma once

#include "model/term.h"

/*
 * -EINVAL if it is empty, malformed or names something unknown, and `error` says what. Release it
 * with terms_clear(). If its `needs` has NEEDS_READINGS, selecting takes readings.
 */
int selector_parse(const char *text, struct error *error, struct terms *ret_selector);

/*
 * Gives a new array of those of `devices` that match, usable or not, and returns how many. If some
 * do not, `why` names the one that came nearest and the term that it fails.
 *
 * `readings` is an array of objects with "id", in any order; a device that has none matches no
 * term on a reading. NULL says that there are none to be had, and makes such a term -EINVAL.
 */
int selector_select(const struct terms *selector, json_object *devices, json_object *readings,
                    struct error *why, json_object **ret_matches);

/* How many of the usable `devices` match. Otherwise as selector_select(). */
int selector_count_usable(const struct terms *selector, json_object *devices, json_object *readings,
                          struct error *why);

/* `reading` is the device's own, and may be NULL. */
bool selector_matches(const struct terms *selector, json_object *device, json_object *reading);

/* The least value of a key that its terms allow; 0 if they set no bound, -1 if none names it. */
int64_t selector_least(const struct terms *selector, const char *key);

/* -EINVAL, worded, if the terms need readings and `readings` is NULL. */
int selector_check_readings(const struct terms *terms, json_object *readings, struct error *error);
