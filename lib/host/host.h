/* What kind of machine this is: its board, its chassis, and whether Windows is beneath it. */
#pragma once

#include "model/doc.h"
#include "util/root.h"

#define THERMAL_FOLDER "/sys/class/thermal"

/* Sets host_os, chassis and thermal_zones. */
int probe_host(struct root *root, json_object *facts);

/* "linux", "wsl2" or "wsl1". */
const char *host_os(struct root *root);

/* The device tree's model, else the firmware's product name, else `fallback`. */
void host_board(struct root *root, const char *fallback, char *buffer, size_t size);

/* The "compatible" list of a device-tree node, or of the machine if `node` is NULL. */
struct strv host_compatible(struct root *root, const char *node);

/* Whether it is a laptop or a tablet. */
bool host_is_portable(struct root *root);
