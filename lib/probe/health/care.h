/* What a driver knows of its devices' health: `care` in its struct driver. All is optional. */
#pragma once

#include "log/line.h"
#include "probe/health/checkup.h"

struct care {
    /* Called only for a device that is awake, responds, and has a driver of this machine's. */
    void (*check)(struct checkup *checkup);

    /* True if this line of the kernel's log is its driver's, and bears on health. */
    bool (*parse_log)(const char *line, struct log_message *parsed);

    /* True of a PCI bridge that is part of the card, so that the slot's link lies above it. */
    bool (*is_own_bridge)(unsigned vendor, unsigned device);

    /* For a card that narrows its link while idle: true if it is known to be working now. */
    bool (*is_busy)(struct checkup *checkup);

    /* The command that resets one, which is followed by its bus id. NULL: bind it again. */
    const char *reset_command;
};
