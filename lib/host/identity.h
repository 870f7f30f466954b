/*
 * Which machine and which boot this is, as far as an unprivileged process can tell. A disk image
 * takes its machine id along, so the hardware's own marks count too. Only hashes are kept.
 */
#pragma once

#include "model/doc.h"
#include "util/root.h"

/* An object with `boot_id`, `marks` and `addresses`. NULL without memory. */
json_object *identity_read(struct root *root);

/* What either side does not know is no difference. */
bool identity_is_other_machine(json_object *one, json_object *other);
bool identity_is_other_boot(json_object *one, json_object *other);

/* Adds to `now` the addresses of network cards that `before` saw, whose drivers may come late. */
int identity_carry_over(json_object *now, json_object *before);
