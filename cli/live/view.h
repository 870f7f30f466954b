/* What the live verbs show: the devices, their newest readings, and their recent past. */
#pragma once

#include "cli/cli.h"

enum { HISTORY_LENGTH = 256, UNKNOWN_PERCENT = -1 };

/* In percent, newest last. */
struct history {
    char id[128];
    int16_t load[HISTORY_LENGTH], memory[HISTORY_LENGTH], power[HISTORY_LENGTH];
    int64_t power_scale_mw; /* its limit, or else a round figure above all that it has drawn */
};

struct view {
    struct cli *cli;
    json_object *profile;
    json_object *readings;     /* of the devices that match the verb's selector */
    struct history *histories; /* one for each of those */
};

void view_clear(struct view *view);

/* These return a negative errno, for cli_error. A bad selector is -EINVAL. */
int view_load_profile(struct view *view);
int view_sample(struct view *view);

/* Both, for a verb that looks once. It says what failed, and returns the exit status. */
int view_sample_once(struct view *view);

/* Says why there are no readings, and is false if there are some. */
bool view_says_none(const struct view *view);

json_object *view_device(const struct view *view, json_object *reading);
