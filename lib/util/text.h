/* Cutting up, matching and repairing text. Nothing here depends on the locale. */
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/unicode.h"

/* NULL equals nothing, not even NULL. */
static inline bool streq(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* What follows the prefix, or NULL. */
const char *startswith(const char *text, const char *prefix);

bool endswith(const char *text, const char *suffix);

/* Whether `text` is `prefix` followed by digits and nothing else. */
bool text_is_numbered(const char *text, const char *prefix);

/* Whether `word` is one of the whitespace-separated `words`. */
bool text_has_word(const char *words, const char *word);

/* These work in place. The iterators advance *cursor, and return NULL at the end. */
char *text_trim(char *text);
char *text_lower(char *text);
char *text_next_line(char **cursor);
char *text_next_word(char **cursor);

/* Cuts "key SEPARATOR value" in two and trims both. False if there is no separator. */
bool text_split(char *line, char separator, char **ret_key, char **ret_value);

/* Copies the value of the first "key SEPARATOR value" line. False if there is none. */
bool text_field(const char *text, const char *key, char separator, char *buffer, size_t size);

/* The number that such a line's value begins with, or -1. */
int64_t text_field_int(const char *text, const char *key, char separator);

/* snprintf that is content to cut, and returns the buffer. */
char *text_format(char *buffer, size_t size, const char *format, ...) printf_like(3, 4);
#define TEXT_FORMAT(array, ...) text_format(array, sizeof(array), __VA_ARGS__)

/* For messages: they quote what they refuse, and end up on terminals and on the bus. */
void text_format_safely(char *buffer, size_t size, const char *format, va_list arguments)
    printf_like(3, 0);

/* A short formatted string that lives until the end of the enclosing block. */
enum { TEXT_SIZE = 512 };
#define TEXT(...) text_format((char[TEXT_SIZE]){ 0 }, TEXT_SIZE, __VA_ARGS__)

/* Adds `item` to a list in `buffer`, after `separator` unless it is the first. */
void text_append(char *buffer, size_t size, const char *separator, const char *item);

/* FNV-1a, whose low bits tell apart names that differ only at the end. */
uint64_t text_hash(const char *text);

/* How many slips of the hand lie between two short names, ignoring case. */
size_t text_distance(const char *a, const char *b);

/* Whether one could be a slip for the other: at most one in three characters. */
bool text_is_close(const char *a, const char *b);

/* Closes a stream from open_memstream(), and takes its *text. NULL if memory ran out. */
char *text_stream_close(FILE *stream, char **text);
