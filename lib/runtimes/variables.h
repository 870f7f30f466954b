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

/* `list` is the one that holds `device`, or NULL. Clear `settings` also after a failure. */
int variables_make(json_object *profile, json_object *device, const struct plan *plan,
                   const struct visible *list, struct variables *variables);
