/* Finds every accelerator, and says of each whether it can be used. */
#pragma once

#include "device/scan.h"

/* Sets `accelerators` and `nics` in scan->facts. -EAGAIN if a device vanished while it was being
 * read. */
int scan_accelerators(struct scan *scan);
