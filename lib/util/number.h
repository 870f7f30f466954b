/* Numbers as text. Parsers take the whole string or give -EINVAL, and -ERANGE on overflow. */
#pragma once

#include "util/base.h"

int parse_int(const char *text, int64_t *ret_value);

/* With or without 0x. */
int parse_hex(const char *text, uint64_t *ret_value);

/* yes, true, on, 1 and their opposites, in any case. */
int parse_bool(const char *text, bool *ret_value);

/* "8G" is 8 * 10^9 and "7.5GiB" is 7.5 * 2^30. An unknown unit is -EDOM. */
int parse_size(const char *text, int64_t *ret_bytes);

/* "500ms", "2.5s", "1min", "1h", "7d"; a bare number is seconds. An unknown unit is -EDOM. */
int parse_duration(const char *text, uint64_t *ret_usec);

/* "8.5 GB". Decimal and rounded down, so that a condition on the printed size holds. */
char *format_size(char *buffer, size_t size, int64_t bytes);
#define FORMAT_SIZE(bytes) format_size((char[32]){ 0 }, 32, bytes)
