/* The variables that send a build to the chosen device. */
#pragma once

#include "runtimes/plan.h"
#include "runtimes/visible.h"

struct variables {
    struct strv settings; /* NAME=value */
    char why[2 * TEXT_SIZE];
    /*
     * The device's number in PyTorch. The settings leave it as it was, so that it is right with
     * or without them, unless the device does not run without them anyway.
     */
    size_t index;
};

/* What the device does not run without, for any program. */
int variables_add_needed(json_object *device, const struct plan *plan, struct variables *variables);

/*
 * `chosen` are parts (see instances.h) of a `profile` that has been through visible_names_add().
 * The `plan` and the `item` in its `list` are the first one's; the last two may be NULL. Clear
 * `settings` also after a failure.
 */
int variables_make(json_object *profile, json_object *chosen, const struct plan *plan,
                   const struct visible *list, const struct visible_device *item,
                   struct variables *variables);
