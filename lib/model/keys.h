/* The keys of the profile document. Loading, the bus values and conditions all go by these. */
#pragma once

#include "util/base.h"

enum { SCHEMA_VERSION = 1 };

enum key_type {
    KEY_STRING,
    KEY_INT,
    KEY_SIZE, /* an integer that counts bytes */
    KEY_BOOL,
    KEY_STRINGS,
    KEY_INTS,
    KEY_RECORDS, /* a list of objects, whose keys are `members` */
    KEY_COUNTS,  /* an object with an integer under each name */
};

enum {
    KEY_OPTIONAL = 1 << 0, /* left out when unknown; any other key takes its default */
    KEY_VOLATILE = 1 << 1, /* in the JSON only, never in a property that clients cache */
    KEY_DERIVED = 1 << 2,  /* worked out from the rest, whatever a loaded file says */
};

struct key {
    const char *name;
    enum key_type type;
    unsigned flags;
    const char *fallback; /* the default as text; NULL for "", 0, false or [] */
    const struct key *members;
};

/* Each table is in document order, and ends with a NULL name. */
extern const struct key profile_keys[];
extern const struct key accelerator_keys[];
extern const struct key finding_keys[];
extern const struct key sensor_keys[];
extern const struct key event_keys[];

const struct key *key_find(const struct key *table, const char *name);
