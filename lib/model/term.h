/* Conditions and selectors once parsed, and what their comparisons give. */
#pragma once

#include "model/term_field.h"

/* Terms that must all hold. A zeroed one is empty. */
struct terms {
    struct term *items;
    size_t count;
    unsigned needs;          /* of all of them, but not through the tags that they name */
    const char *unannounced; /* the first key among them with NEEDS_UNANNOUNCED */
};

/* One of the things between a term's commas. */
struct choice {
    bool negated;
    const char *word; /* a tag, or what a device is; NULL for has() */
    enum { WORD_NAME, WORD_GPU, WORD_HEALTHY, WORD_FLAG } meaning; /* in a selector */
    struct terms selector;                                         /* of has() */
    struct value wanted;                                           /* in a comparison */
};

struct term {
    char *text;   /* for messages */
    char *pieces; /* the same, cut up: the other strings point into it */
    struct choice *choices;
    size_t count;

    /* The rest is set in a comparison. */
    const char *name;
    char sign[4];
    struct field field;
    struct terms counted; /* the selector of count() */
};

#define TERMS_FOREACH(term, terms)                                                                 \
    for (struct term * (term) = (terms)->items;                                                    \
         (term) && (term) < (terms)->items + (terms)->count; (term)++)
#define CHOICE_FOREACH(choice, term)                                                               \
    for (struct choice * (choice) = (term)->choices; (choice) < (term)->choices + (term)->count;   \
         (choice)++)

void terms_clear(struct terms *terms);

/* What the comparison's field is for this subject. */
struct value term_read(const struct term *term, const struct subject *subject);

/* 0 if the comparison holds of this value. Else from 1 to 2, and the less the nearer it came. */
double term_distance(const struct term *term, const struct value *actual);

/* Words the value as "mem is 8.5 GB". */
void term_say_actual(const struct term *term, const struct value *actual, struct error *why);

/* Adds " on ID (NAME)" to the message, unless `device` is NULL. */
void term_say_device(json_object *device, struct error *why);
