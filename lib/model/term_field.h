/* What conditions and selectors can compare: the names, and the values behind them. */
#pragma once

#include "model/doc.h"

/* A condition is about the machine, and a selector about one device. */
enum subject_kind { OF_MACHINE, OF_DEVICE };

/* What a term reads beyond the lasting facts. */
enum {
    NEEDS_READINGS = 1 << 0,
    NEEDS_HEAT = 1 << 1,
    NEEDS_HEALTH = 1 << 2,      /* the whole machine's */
    NEEDS_UNANNOUNCED = 1 << 3, /* something that changes without notice, as readings do */
};

enum field_type {
    FIELD_NUMBER,
    FIELD_SIZE,
    FIELD_VERSION,
    FIELD_HEAT,
    /* These have no order. */
    FIELD_TEXT,
    FIELD_BOOL,
    FIELD_MEMBER, /* a list that = looks in */
};

enum { VERSION_PARTS = 6 };

struct value {
    bool known;
    int64_t parts[VERSION_PARTS]; /* a number has only the first */
    const char *text;
    json_object *list;
};

/* Any of them may be NULL. For a gpu_* field, `device` is the one that it is to speak of. */
struct subject {
    json_object *profile, *device, *reading;
    bool is_main;
};

struct field {
    const char *name;
    const char *key;
    enum field_type type;
    unsigned needs;
    struct value (*read)(const struct field *field, const struct subject *subject);
    const char *device_field; /* of a gpu_* field: the same thing in a selector */
};

/* -ENOENT if there is no such name, -EISDIR if it is a list that cannot be compared. */
int field_find(enum subject_kind kind, const char *name, struct field *ret_field);

int field_add_names(struct strv *names, enum subject_kind kind);

/* The words that the field can have, or NULL if it can have any. */
const char *field_closed_set(const struct field *field);

/* Reads the numbers at the start of "550.90.07", and returns what follows; NULL without any. */
const char *version_parse(const char *text, int64_t ret_parts[VERSION_PARTS]);
