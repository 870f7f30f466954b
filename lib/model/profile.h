/* The profile document as a whole: loading one, and completing one from its plain facts. */
#pragma once

#include "model/classify.h"
#include "model/keys.h"

/*
 * Checks a document against the key table, and gives a copy in document order with defaults for
 * the missing keys, without unknown ones, and with class, tags and big_cpus derived.
 */
int profile_complete(json_object *facts, struct error *error, json_object **ret_profile);

/* Derives class and tags again in a complete profile, and leaves every other key, known or not. */
int profile_derive(json_object *profile);
/* The same in a changed copy of `original`. Tags that only a newer daemon can derive stay. */
int profile_derive_changed(json_object *changed, json_object *original);

/* profile_complete() from JSON text. */
int profile_parse(const char *text, struct error *error, json_object **ret_profile);

/* Reads a saved profile as it is. Errors name the file. */
int profile_load(const char *path, struct error *error, json_object **ret_profile);

/* Reads one to stand in for the machine, so that its `source` is `override:PATH`. */
int profile_load_override(const char *path, struct error *error, json_object **ret_profile);

/* A copy without the volatile keys. NULL without memory. */
json_object *profile_without_volatile(json_object *profile);

/* The accelerator with this id in a complete profile, whose list is sorted; or NULL. */
json_object *profile_find_device(json_object *profile, const char *id);

/*
 * Gives `old` the free memory of *profile, and puts it in that one's place if nothing else differs.
 * A new one lies scattered among what its scan has freed, and would keep those pages in use.
 */
void profile_keep_if_same(json_object **profile, json_object *old);
