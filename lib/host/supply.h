/* Whether the machine runs on outside power. */
#pragma once

#include "model/doc.h"
#include "util/root.h"

/* Sets power_supply: "battery" if nothing feeds it and one is being drained, else "ac". */
int probe_supply(struct root *root, json_object *facts);
