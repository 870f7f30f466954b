/* The health state as the document that outlives a boot. */
#pragma once

#include "health/health_state.h"

/* Raised only for a change that an older reader would get wrong. Keys and codes may be added. */
enum { STORE_VERSION = 1 };

/* NULL without memory. */
json_object *store_format(const struct health_state *state);

/* Fills an empty state, which stays empty on failure. -EPROTO if the format is a later one. */
int store_parse(const char *text, struct error *error, struct health_state *state);
