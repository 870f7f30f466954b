/* Which facts of a profile `diff` compares, and a form of them that suits a comparison of many. */
#pragma once

#include "model/doc.h"
#include "model/keys.h"

/* The lists whose records are subjects of their own. `noun` is the key of their coming and going.
 */
struct subject_list {
    const char *key, *noun;
};

extern const struct subject_list subject_lists[2];

/* Whether that key of `record` is a lasting fact that no other key tells. */
bool fact_is_compared(const struct key *key, json_object *record);

/* Whether to lack it is a difference. For any other key it is to be unknown. */
bool fact_absence_counts(const char *name);

/*
 * Takes out of a profile what only identifies the machine or places a device, and gives its facts:
 * under "machine" and, in a record with its `id` for each, under the keys of subject_lists. Equal
 * lists are one object, which `pool` holds, and records may be shared too. NULL without memory.
 */
json_object *facts_of(json_object *profile, json_object *pool);
