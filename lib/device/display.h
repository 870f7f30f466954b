/* Whether a GPU serves a screen. */
#pragma once

#include "util/root.h"

/* Only for a GPU that is awake. */
bool display_is_connected(struct root *root, const char *bus_id);
