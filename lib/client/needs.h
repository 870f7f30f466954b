/* Which slow hardware bears on the `names` of hwprobe_need_only(). NULL needs everything. */
#pragma once

#include "util/strv.h"

/* The devices without their health, and then their readings. */
#define NEEDS_ONLY_READINGS "gpus readings"

/* `definitions` are the administrator's tags, as "NAME=CONDITION" in order. */
bool needs_heat(const char *names, const struct strv *definitions);

/* The devices that only Windows sees are unusable, so they show nowhere but in the list. */
bool needs_windows(const char *names);

/* Error counters bear on health, and so on nearly everything. */
bool needs_counters(const char *names);

/* Whether a read is about to follow, which can then share the scan's workers. */
bool needs_readings(const char *names);
