/*
 * The pause for a repair: a lock on a file in the daemon's runtime folder, which every monitor
 * heeds. The kernel drops it however its holder ends, and it outlasts a restart of the daemon.
 */
#pragma once

#include <stdbool.h>

/* A descriptor that holds the pause until each copy of it is closed. There may be several. */
int inhibit_take(const char *folder);

bool inhibit_is_held(const char *folder);
