/* What the daemon was told to watch, and the newest that it knows of it. All parts read this. */
#pragma once

#include <systemd/sd-event.h>

#include "daemon/timer.h"
#include "monitor/monitor.h"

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
    struct monitor *monitor;
    sd_event *event;
    sd_event_source *dispatch_timer; /* calls monitor_dispatch() */
};

/* The profile file that stands in for the machine, or NULL. */
static inline const char *machine_override(const struct machine *machine)
{
    return machine->options.profile ?: machine->config.profile;
}

/* `needs` are of enum need. The results come through the pipeline. */
static inline void machine_request(struct machine *machine, unsigned needs)
{
    monitor_request(machine->monitor, needs);
    timer_set(machine->dispatch_timer, 0);
}
