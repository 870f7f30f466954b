/* A job's place among the waiters, who are served in the order of arrival. */
#pragma once

#include "cli/run/request.h"

/* Whether a waiter that came earlier, and is running, could use the device. */
bool queue_has_earlier(struct job *job, const struct offer *offer);

/* A cheap test that this holds for every device that would do. False says nothing. */
bool queue_is_behind_on_all(struct job *job);

/* How many came earlier, and wait for a device that would do for this job. */
size_t queue_count_ahead(struct job *job);

/* No fewer than that, and cheaper to find. */
uint64_t queue_most_ahead(const struct job *job);

/* Lets those behind it know. */
void queue_leave(struct job *job);
