/* Readings, from the daemon if there is one, and the processes with the caller's own rights. */
#pragma once

#include "client/context.h"

/* Beside hwprobe_read()'s flags. */
enum {
    READ_AFRESH = 1 << 8, /* not the daemon's sample, which its callers share */
    /* Processes may be wanted next: list them now, if that saves starting a library twice. */
    READ_AHEAD = 1 << 9,
};

/* One for each accelerator of the profile, in its order. `flags` are hwprobe_read()'s. */
int readings_take(hwprobe *context, json_object *profile, unsigned flags,
                  json_object **ret_readings);

/* The same for judging terms with these NEEDS_*. If they take none, it gives NULL. */
int readings_for_terms(hwprobe *context, json_object *profile, unsigned needs,
                       json_object **ret_readings);
