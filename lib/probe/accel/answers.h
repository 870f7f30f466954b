/*
 * Decides when a tool may and must be run, and remembers what it said: until the device or its
 * driver changes, through timeouts, and while the device sleeps. A snapshot's answers are replayed.
 */
#pragma once

#include "device/device.h"

/* Gives each device that it concerns the tool's answer, if there is one. */
void answers_ask(struct scan *scan, const struct tool *tool);

/* For devices that only the tool sees: all of its records. The scan owns them. */
json_object *answers_list(struct scan *scan, const struct tool *tool, bool *ret_is_news);
