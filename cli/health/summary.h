/* A profile's health in words, for `health`, `status` and `report`. The buffers are PHRASE's. */
#pragma once

#include "cli/phrases.h"
#include "cli/screen.h"
#include "model/health.h"
#include "util/text.h"

enum ink ink_for_health(enum health health);

/* No fault was found, but a check that this machine should have could not be made. */
bool health_is_undecided(json_object *profile);

/* "pci-0000:01:00.0 off_the_bus (reboot), and 2 more"; "" if none is a fault. */
const char *summary_of_faults(char *buffer, json_object *findings);

/* The same after the profile's health: "ok", or "failed: ...". */
const char *summary_of_health(char *buffer, json_object *profile);

/* These two give "" for what is unknown. */
const char *summary_of_time(char *buffer, int64_t usec);
/* "UUID GPU-..., serial 1320, slot 4" */
const char *summary_of_card(char *buffer, json_object *finding);
