/* Parts of a profile in words, for the verbs that people read. Each fills a TEXT_SIZE buffer. */
#pragma once

#include "model/doc.h"
#include "util/text.h"

/* PHRASE(phrase_memory, device) lives until the end of the enclosing block. */
#define PHRASE(function, ...) function((char[TEXT_SIZE]){ 0 }, __VA_ARGS__)

/* Adds `part` after a comma, unless it is "". */
void phrase_add(char buffer[TEXT_SIZE], const char *part);

/* "16.3 GB, 8.1 GB available", as far as a profile knows */
char *phrase_ram(char *buffer, json_object *profile);

/* "cuda drm" */
char *phrase_list(char *buffer, json_object *record, const char *key);

/* "1 core", "8 cores" */
char *phrase_count(char *buffer, int64_t count, const char *noun);

/* "24 cores, 32 threads, 2 packages" */
char *phrase_cpu_counts(char *buffer, json_object *profile);

/* "8.5 GB", "115.9 GB shared", "shared" or "" */
char *phrase_memory(char *buffer, json_object *device);

/* "discrete GPU" */
const char *phrase_kind(json_object *device);

/* "usable", "usable, asleep" or "not here" */
const char *phrase_verdict(json_object *device);
