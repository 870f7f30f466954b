/* Which firmware is on disk, wherever the kernel looks for it. */
#pragma once

#include "util/root.h"

/* True only if there is a firmware tree, and it has none of these files or folders (words). */
bool firmware_is_absent(struct root *root, const char *paths);
