/* What happened between two profiles, as events. */
#pragma once

#include "model/doc.h"

/*
 * A list of events with `type`, `subject`, `message`, `old` and `new`. `sensor` is the subject of
 * a thermal change. Free memory and devices falling asleep are no events.
 */
int changes_between(json_object *before, json_object *after, const char *sensor,
                    json_object **ret_events);

struct change {
    const char *type, *subject, *old, *new, *message;
};

int changes_add(json_object *events, struct change change);
