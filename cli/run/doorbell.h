/*
 * Wakes a waiter whose turn may have come, through an abstract socket. That only spares it the wait
 * for its next look: one in another network namespace is not reached, and nothing is lost.
 */
#pragma once

#include "client/turns/lock_table.h"
#include "util/strv.h"

/* A descriptor that is readable once it has been rung; or -1. */
int doorbell_open(const struct lock_table *table, int64_t ticket);

/* Whether it has been rung since the last call. */
bool doorbell_take(int fd);

/* For each of these names of devices, rings the first waiter that is running. */
void doorbell_ring(struct lock_table *table, const struct strv *names);
