/* Writes the health state into a profile. */
#pragma once

#include "health/health_state.h"

/* Sets `health` and `findings` of each device. A saved profile takes no `state`. */
int report_devices(const struct health_state *state, json_object *profile);

/* Judges the expectations, and sets the profile's `health`, `findings` and `unchecked`. */
int report_machine(struct health_state *state, const struct config *config, json_object *profile,
                   struct moment now);

/* Adds a finding to a finished profile if it does not meet these expectations. */
int report_expectations(const struct config *config, json_object *profile, struct moment now);

/* The open findings that are degraded or failed, also of devices that are gone. NULL without
 * memory. */
json_object *report_faults(const struct health_state *state);
