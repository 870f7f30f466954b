/* The caches of each type of core. */
#pragma once

#include "model/doc.h"
#include "util/root.h"

/* Sets `caches` from the first CPU of each of the `clusters` in `facts`. */
int probe_caches(struct root *root, json_object *facts);
