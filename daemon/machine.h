/* What the daemon was told to watch, and the newest that it knows of it. All its parts read this.
 */
#pragma once

#include <systemd/sd-event.h>

#include "health/health_state.h"
#include "probe/sensors/sensors.h"

struct options {
    const char *root;
    const char *profile;
    const char *config;
    const char *runtime_folder;
    const char *state_folder; /* or NULL */
    bool only_check;
};

struct machine {
    struct options options;
    struct config config;
    struct probe probe;     /* `previous` is the newest scan */
    struct sensors sensors; /* the newest sample */
    struct health_state health;
    sd_event *event;

    /* What the tools said for the last readings, by topic, and when; or NULL. */
    json_object *session_answers;
    uint64_t session_usec;
};

/* The profile file that stands in for the machine, or NULL. */
static inline const char *machine_override(const struct machine *machine)
{
    return machine->options.profile ?: machine->config.profile;
}
