/* Waiting for devices at little cost. */
#pragma once

#include "cli/run/job.h"

/* As job_claim(), but 0 only at the deadline. It keeps its place until queue_leave(). */
int job_wait_and_claim(struct cli *cli, struct job *job, uint64_t deadline);
