/* A job's place among the waiters, who are served in the order of arrival. */
#pragma once

#include "cli/run/request.h"

/* Whether a waiter that came earlier, and is running, could use the device. */
bool queue_has_earlier(struct job *job, const struct offer *offer);

/* The ticket of the earliest waiter of all, if that one could use every device that would do; or 0.
 */
int64_t queue_ahead_on_all(struct job *job);

/* How many came earlier, and wait for a device that would do for this job. */
size_t queue_count_ahead(struct job *job);

/* No fewer than that, and cheaper to find. */
uint64_t queue_most_ahead(const struct job *job);

/* Lets those behind it know. */
void queue_leave(struct job *job);
