/* The daemon's configuration, at its start and at a reload. */
#pragma once

#include "daemon/machine.h"

/*
 * With `leniently`, it skips and logs what is wrong: one slip must not take every gated service
 * down at the next boot. Without, the settings change only if they and their override are good.
 */
int settings_load(struct machine *machine, bool leniently, struct error *error);
