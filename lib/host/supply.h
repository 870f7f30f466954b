/* Whether the machine runs on outside power. */
#pragma once

#include "model/doc.h"
#include "util/root.h"
#include "util/steps.h"

/* Sets power_supply: "battery" if nothing feeds it and one is being drained, else "ac". */
int probe_supply(struct root *root, struct steps *steps, json_object *facts);
