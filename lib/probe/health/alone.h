/* Health for a program that has no daemon: the checks, and the log if it may be read. */
#pragma once

#include "probe/context.h"

/* Holds what one look leaves for the next. Accepts NULL. */
struct health_state;
void alone_free(struct health_state *health);

/*
 * Sets the health of a profile from its `evidence` (see checks.h; NULL for a loaded profile), and
 * derives its tags again. *ledger may be NULL at first. A replay has no clock, so its findings are
 * dated from the boot: the same tree always gives the same profile.
 */
int alone_judge(struct probe *probe, const struct config *config, struct health_state **health,
                json_object *evidence, json_object *profile);

/*
 * For a snapshot: the records of the kernel's log that bear on health, without the names and ids
 * of processes. *ret_text is NULL if there is no log to read, or no device for it to be about.
 */
int alone_copy_log(struct root *root, json_object *profile, char **ret_text);
