#pragma once

#include "health/health_state.h"

/* Takes a line of the kernel's log in. Returns 1 if it opened or cleared a finding, and 0 if at
 * most a count changed. */
int health_state_add_log(struct health_state *state, const struct log_entry *entry,
                         int64_t wall_usec);
