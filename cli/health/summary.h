/* A profile's health in words, for `health`, `status` and `report`. */
#pragma once

#include "cli/screen.h"
#include "model/health.h"
#include "util/text.h"

enum ink ink_for_health(enum health health);

/* No fault was found, but a check that this machine should have could not be made. */
bool health_is_undecided(json_object *profile);

/* "pci-0000:01:00.0 off_the_bus (reboot), and 2 more"; "" if none is a fault. */
const char *summary_of_faults(json_object *findings, char buffer[TEXT_SIZE]);

/* The same after the profile's health: "ok", or "failed: ...". */
const char *summary_of_health(json_object *profile, char buffer[TEXT_SIZE]);

/* These two need an empty buffer, and leave it so for what is unknown. */
const char *summary_of_time(int64_t usec, char buffer[TEXT_SIZE]);
/* "UUID GPU-..., serial 1320, slot 4" */
const char *summary_of_card(json_object *finding, char buffer[TEXT_SIZE]);
