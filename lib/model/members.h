/* Writes a struct as a JSON object, and reads it back, by a table of its members. */
#pragma once

#include "model/doc.h"

enum member_type {
    MEMBER_TEXT,   /* a char array */
    MEMBER_WORDS,  /* the same, which is a list in JSON */
    MEMBER_COUNT,  /* an int64_t that is not negative */
    MEMBER_SIGNED, /* any int64_t */
    MEMBER_BOOL,
};

/* A table ends with an empty row. */
struct member {
    const char *key;
    enum member_type type;
    size_t offset, size;
};

#define MEMBER_AS(key, type, tag, name)                                                            \
    {                                                                                              \
        key, MEMBER_##type, offsetof(struct tag, name), sizeof((struct tag *)0)->name              \
    }
#define MEMBER(type, tag, name) MEMBER_AS(#name, type, tag, name)

/* What is empty, 0 or false is left out, and is read back as that. */
int members_write(json_object *record, const struct member *table, const void *object);
void members_read(json_object *record, const struct member *table, void *object);
