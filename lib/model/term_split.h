/* Where the terms of a condition or a selector begin and end. */
#pragma once

#include "util/error.h"
#include "util/strv.h"

#define OPERATOR_SIGNS "=!<>~"

/* Adds each term, without its quotes and spaces. The inside of has() and count() stays. */
int term_split(const char *text, struct error *error, struct strv *terms);

/* The ) that closes the ( at `opening`, or NULL. */
const char *term_closing(const char *opening);
