/* Which devices this machine has had, and which of those that it has now is which. */
#pragma once

#include "device/device.h"
#include "health/device_health.h"
#include "model/config.h"

struct inventory {
    struct device_health *items;
    size_t count;
};

#define INVENTORY_FOREACH(health_, inventory)                                                      \
    for (struct device_health * (health_) = (inventory)->items;                                    \
         (health_) && (health_) < (inventory)->items + (inventory)->count; (health_)++)

void inventory_clear(struct inventory *inventory);

/* An empty one at the end, or NULL without memory. It moves the others. */
struct device_health *inventory_add(struct inventory *inventory);
void inventory_remove(struct inventory *inventory, struct device_health *health);

/* The one that is there now under this id, or NULL. */
struct device_health *inventory_find(const struct inventory *inventory, const char *id);

/*
 * Gives each of `devices` its entry. With `fixed_stay`, a fixed device that is gone or ignored
 * stays as one that is not present; any other is forgotten.
 */
int inventory_update(struct inventory *inventory, const struct devices *devices,
                     const struct config *config, bool fixed_stay);
