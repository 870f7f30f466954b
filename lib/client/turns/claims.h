/* Who holds a device, and who waits for it. A device is an accelerator, or a part (instances.h). */
#pragma once

#include "client/turns/lock_table.h"
#include "model/doc.h"

/* A zeroed one is empty. */
struct claims {
    struct entry *items;
    size_t count;
};

#define CLAIM_FOREACH(claim, claims)                                                               \
    for (const struct entry *(claim) = (claims)->items;                                            \
         (claim) && (claim) < (claims)->items + (claims)->count; (claim)++)

/* Every waiter has its mark under this name too. */
#define ANY_DEVICE ""

/* What claims and waiters call it. It lives as long as the device. */
const char *claim_name(json_object *device);

/* Adds the claims in the device's way: on a card and on one of its instances, each is in the
 * other's. */
int claims_find(struct lock_table *table, json_object *device, struct claims *claims);
int claims_add(struct claims *claims, const struct entry *claim);
bool claims_have(const struct claims *claims, const struct entry *claim);
void claims_clear(struct claims *claims);

/* Marks the device as held by this descriptor's entry. Look for others' claims after that. */
int claims_add_own(struct lock_table *table, const struct entry *entry, json_object *device);

/* False for one that has gone, or is stopped and so holds nobody up. */
bool waiter_read_if_running(struct lock_table *table, int64_t ticket, struct entry *ret_waiter);

/* A waiter that is frozen, or stopped where /proc does not show it, is passed over after this. */
#define WAITER_SILENCE_USEC (20 * USEC_PER_SEC)
