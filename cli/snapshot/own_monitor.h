#pragma once

#include "cli/cli.h"
#include "monitor/monitor.h"

/* A monitor for a verb that reads the machine by itself. It follows --root and --config, and wakes
 * no card. */

/* A zeroed one is empty. */
struct own_monitor {
    struct config config;
    struct monitor *monitor;
};

/* Failures leave a message in cli->error. Warnings go to stderr. */
int own_monitor_open(struct cli *cli, struct own_monitor *own);
void own_monitor_clear(struct own_monitor *own);
