/* What hwprobe-gates asks of a service manager, the system's or a user's. */
#pragma once

#include <systemd/sd-bus.h>

#include "util/strv.h"

/* `runtime_folder` is what a unit file calls %t. */
int manager_connect(const char *runtime_folder, sd_bus **ret_bus);

/* The units that match `pattern` and are active, or have a job that will make them so. */
int manager_list_up(sd_bus *bus, const char *pattern, struct strv *ret_units);

/*
 * These queue a job and do not wait for it. A refusal, as for a masked unit, is logged and is no
 * failure: asking again would not help, and other units must not suffer.
 */
int manager_start(sd_bus *bus, const char *unit);
int manager_stop(sd_bus *bus, const char *unit);

/* Starts each unit that `unit` wants and that has not run since `unit` became active. */
int manager_start_newly_wanted(sd_bus *bus, const char *unit);

/*
 * Starts each unit that `unit` wants and that its condition skipped in a start from before `usec`,
 * which is on CLOCK_MONOTONIC. Returns 1 if such a start is still testing its condition.
 */
int manager_start_skipped(sd_bus *bus, const char *unit, uint64_t usec);
