/* Which of several devices go best together. */
#pragma once

#include "client/turns/offers.h"

/*
 * Of `count` offers, the best first, moves `wanted` to the front: those that are best connected,
 * among the ones that are nearly as good as the first `wanted`.
 */
int pick_group(json_object *profile, const struct offer **offers, size_t count, size_t wanted);
