/*
 * Wakes a waiter whose turn may have come, through an abstract socket. That only spares it the wait
 * for its next look: one in another network namespace is not reached, and nothing is lost.
 */
#pragma once

#include "client/turns/lock_table.h"
#include "util/strv.h"

/* A descriptor that is readable once a wakeup has been sent to it; or -1. */
int wakeup_open(const struct lock_table *table, int64_t ticket);

/* Whether one has come since the last call. */
bool wakeup_receive(int fd);

/* For each of these names of devices, wakes the first waiter that is running. */
void wakeup_send(struct lock_table *table, const struct strv *names);
