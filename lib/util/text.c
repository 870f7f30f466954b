#include "util/text.h"

#include <stdarg.h>
#include <stdio.h>

#define SPACES " \t\r\n\v\f"

const char *startswith(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool endswith(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);

    return length >= suffix_length && streq(text + length - suffix_length, suffix);
}

bool text_is_numbered(const char *text, const char *prefix)
{
    const char *digits = startswith(text, prefix);

    return digits && *digits && !digits[strspn(digits, "0123456789")];
}

bool text_has_word(const char *words, const char *word)
{
    size_t wanted = strlen(word);

    while (words && *words) {
        words += strspn(words, SPACES);
        size_t length = strcspn(words, SPACES);
        if (length && length == wanted && memcmp(words, word, length) == 0)
            return true;
        words += length;
    }
    return false;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

char *text_trim(char *text)
{
    while (is_space(*text))
        text++;

    char *end = text + strlen(text);
    while (end > text && is_space(end[-1]))
        end--;
    *end = '\0';
    return text;
}

char *text_lower(char *text)
{
    for (char *c = text; *c; c++)
        *c = lower(*c);
    return text;
}

char *text_next_line(char **cursor)
{
    char *line = *cursor;

    if (!line || !*line)
        return NULL;
    *cursor = strchr(line, '\n');
    if (*cursor)
        *(*cursor)++ = '\0';
    return line;
}

char *text_next_word(char **cursor)
{
    char *word = *cursor + strspn(*cursor, SPACES);

    *cursor = word + strcspn(word, SPACES);
    if (**cursor)
        *(*cursor)++ = '\0';
    return *word ? word : NULL;
}

bool text_split(char *line, char separator, char **ret_key, char **ret_value)
{
    char *middle = strchr(line, separator);

    if (!middle)
        return false;
    *middle = '\0';
    *ret_key = text_trim(line);
    *ret_value = text_trim(middle + 1);
    return true;
}

bool text_field(const char *text, const char *key, char separator, char *buffer, size_t size)
{
    while (text && *text) {
        const char *end = strchrnul(text, '\n');
        const char *rest = startswith(text + strspn(text, " \t"), key);

        if (rest && separator != ' ')
            rest += strspn(rest, " \t");
        if (rest && *rest == separator) {
            text_copy(buffer, size, text_trim(TEXT("%.*s", (int)(end - rest - 1), rest + 1)));
            return true;
        }
        text = *end ? end + 1 : end;
    }
    return false;
}

char *text_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return buffer;
}

void text_format_safely(char *buffer, size_t size, const char *format, va_list arguments)
{
    char raw[2048];

    vsnprintf(raw, sizeof raw, format, arguments);
    text_copy(buffer, size, raw);
}

void text_append(char *buffer, size_t size, const char *separator, const char *item)
{
    size_t used = strlen(buffer);

    text_format(buffer + used, size - used, "%s%s", used ? separator : "", item);
}

size_t text_distance(const char *a, const char *b)
{
    enum { LONGEST = 64 };
    size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    unsigned char cost[LONGEST + 1][LONGEST + 1] = { 0 };

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;

            if (i && j) {
                best = cost[i - 1][j - 1] + (size_t)(lower(a[i - 1]) != lower(b[j - 1]));
                best = MIN(best, 1U + MIN(cost[i - 1][j], cost[i][j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, 1U + cost[i - 2][j - 2]);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

/* A bit for each digit that is in it. */
static unsigned digits_of(const char *text)
{
    unsigned digits = 0;

    for (; *text; text++)
        digits |= *text >= '0' && *text <= '9' ? 1U << (*text - '0') : 0;
    return digits;
}

/* Another first letter or digit mostly makes another word, as in vram and ram, or fp8 and fp4. */
bool text_is_close(const char *a, const char *b)
{
    size_t longer = MAX(strlen(a), strlen(b)), shorter = MIN(strlen(a), strlen(b));
    bool begin_alike = shorter && (lower(*a) == lower(*b) || (a[0] == b[1] && a[1] == b[0]));

    return begin_alike && digits_of(a) == digits_of(b) && longer <= 2 * shorter &&
           3 * text_distance(a, b) <= MIN(longer, (size_t)12);
}

int64_t text_field_int(const char *text, const char *key, char separator)
{
    char value[64], *end;

    if (!text_field(text, key, separator, value, sizeof value))
        return -1;
    errno = 0;

    int64_t number = strtoll(value, &end, 10);
    return errno || end == value || (*end && *end != ' ' && *end != '\t') ? -1 : number;
}

uint64_t text_hash(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

char *text_stream_close(FILE *stream, char **text)
{
    bool failed = ferror(stream);

    return fclose(stream) != 0 || failed ? NULL : steal(*text);
}
