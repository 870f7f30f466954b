/* Parts of a reading in words. Each fills a TEXT_SIZE buffer, for PHRASE, with "" for unknown. */
#pragma once

#include "cli/phrases.h"

/* The number under `key`, followed by `unit`: "64%" */
char *words_number(char *buffer, json_object *record, const char *key, const char *unit);

/* "39291MiB": as nvidia-smi counts, and rounded down, so that it holds when typed into a selector
 */
char *words_size(char *buffer, int64_t bytes);

/* "39291/143771MiB", or "39291MiB" of a device whose size is not known */
char *words_memory(char *buffer, json_object *reading, json_object *device);

/* "61 °C" */
char *words_heat(char *buffer, json_object *reading);

/* "412/700 W" */
char *words_power(char *buffer, json_object *reading);

/* "1200 rpm" or "40%" */
char *words_fan(char *buffer, json_object *reading);

/* "asleep", "lost", "idle, not polled", "not answering" or "throttled: power thermal" */
char *words_state(char *buffer, json_object *reading);

/* "container 3f2a1b9c8d7e" or the unit */
char *words_owner(char *buffer, json_object *process);

/* What the used memory is a share of; 0 if that is not known. */
int64_t memory_size(json_object *reading, json_object *device);

#define HIDDEN_PROCESSES "other users' processes are hidden"

bool any_processes_hidden(json_object *readings);
