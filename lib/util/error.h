/* A failure worded for the user. Libraries fill it in; the program that owns it prints it. */
#pragma once

#include "util/base.h"

struct error {
    char message[1024];
};

/* The arguments may include error->message, to put context in front. NULL drops the words. */
void error_format(struct error *error, const char *format, ...) printf_like(2, 3);

/* Words the error and evaluates to `code`. */
#define error_set(error, code, ...)                                                                \
    ({                                                                                             \
        int error_code = (code);                                                                   \
        error_format(error, __VA_ARGS__);                                                          \
        error_code;                                                                                \
    })

/* The message if there is one, else the meaning of the negative errno `code`. */
const char *error_text(const struct error *error, int code);
