/* Parts of a job's row in words, for `ps` and `top`. Each fills a TEXT_SIZE buffer, for PHRASE. */
#pragma once

#include "cli/live/words.h"

/*
 * A short name for each accelerator and instance, by its id: its index as the vendor's tool has it,
 * as in "3" and "3/1", or "cuda3" where two vendors count from 0. NULL without memory.
 */
json_object *labels_new(json_object *profile);

/* "0-3" or "2/1,2/4"; of a waiter "4 of 0-7" */
char *job_devices(char *buffer, json_object *job, json_object *labels);

/* "running", "claimed", "waiting" or "stopped" */
const char *job_state(json_object *job);

/* What it uses, or in brackets what it has only claimed. */
char *job_memory(char *buffer, json_object *job);

/* "45s", "12m", "3h" or "2d" */
char *job_age(char *buffer, json_object *job);

/* Its command line without the program's folder; of a waiter, what it will run. */
const char *job_command(json_object *job);
