/*
 * The process that holds a command's claim. The command cannot hold it itself: it may close
 * what it inherits, or hand it to children that outlive it.
 */
#pragma once

#include "client/turns/lock_table.h"
#include "util/strv.h"

/*
 * Keeps the claim until this process has ended, whatever program it becomes, and then wakes those
 * who wait for the devices of these `names`.
 */
int claim_holder_start(struct lock_table *claim, const struct strv *names);
