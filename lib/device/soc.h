/* GPUs and NPUs that are part of a system on a chip. */
#pragma once

#include "device/scan.h"

void soc_find(struct scan *scan);

/* The "compatible" list of the platform device at `path`. */
struct strv soc_compatible(struct root *root, const char *path);

/* For a node whose device is hidden, as on Android: lists /dev/NAME, unless the device is. */
void soc_add_lone_node(struct scan *scan, const struct driver *driver, const char *name,
                       const char *module);
