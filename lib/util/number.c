#include "util/number.h"

#include <inttypes.h>
#include <strings.h>

#include "util/text.h"

#define DIGITS "0123456789"

struct unit {
    const char *names;
    int64_t factor;
};

static const struct unit size_units[] = {
    { "b", 1 },
    { "k kb", 1000 },
    { "m mb", 1000000 },
    { "g gb", 1000000000 },
    { "t tb", 1000000000000 },
    { "ki kib", KIB },
    { "mi mib", MIB },
    { "gi gib", GIB },
    { "ti tib", 1024 * GIB },
    { 0 },
};

static const struct unit time_units[] = {
    { "s sec second seconds", USEC_PER_SEC },        { "ms msec", USEC_PER_MSEC },
    { "m min minute minutes", 60 * USEC_PER_SEC },   { "h hour hours", 3600 * USEC_PER_SEC },
    { "d day days", 86400 * (int64_t)USEC_PER_SEC }, { 0 },
};

int parse_int(const char *text, int64_t *ret_value)
{
    if (!text_is_numbered(text, *text == '-' ? "-" : ""))
        return -EINVAL;

    errno = 0;
    int64_t value = strtoll(text, NULL, 10);
    if (errno)
        return -ERANGE;
    *ret_value = value;
    return 0;
}

int parse_hex(const char *text, uint64_t *ret_value)
{
    const char *digits = startswith(text, "0x") ?: text;

    if (!*digits || digits[strspn(digits, DIGITS "abcdefABCDEF")])
        return -EINVAL;

    errno = 0;
    uint64_t value = strtoull(digits, NULL, 16);
    if (errno)
        return -ERANGE;
    *ret_value = value;
    return 0;
}

int parse_bool(const char *text, bool *ret_value)
{
    const char *word = text_lower(TEXT("%s", text));

    if (!text_has_word("yes true on 1 no false off 0", word))
        return -EINVAL;
    *ret_value = text_has_word("yes true on 1", word);
    return 0;
}

/* A decimal fraction and a unit; without one, the table's first. Exact to six places. */
static int parse_scaled(const char *text, const struct unit *units, int64_t *ret_value)
{
    size_t digits = strspn(text, DIGITS);
    const char *rest = text + digits;
    int64_t whole, millionths = 0, value;

    int r = parse_int(TEXT("%.*s", (int)digits, text), &whole);
    if (r < 0)
        return r;
    if (*rest == '.')
        for (int64_t place = 100000; *++rest >= '0' && *rest <= '9'; place /= 10)
            millionths += (*rest - '0') * place;
    if (strpbrk(rest, DIGITS ".,"))
        return -EINVAL;

    const char *name = text_lower(text_trim(TEXT("%s", rest)));
    while (*name && units->names && !text_has_word(units->names, name))
        units++;
    if (!units->names)
        return -EDOM;
    if (__builtin_mul_overflow(whole, units->factor, &value) ||
        __builtin_add_overflow(value, millionths * units->factor / 1000000, &value))
        return -ERANGE;
    *ret_value = value;
    return 0;
}

int parse_size(const char *text, int64_t *ret_bytes)
{
    return parse_scaled(text, size_units, ret_bytes);
}

int parse_duration(const char *text, uint64_t *ret_usec)
{
    int64_t usec;

    int r = parse_scaled(text, time_units, &usec);
    if (r < 0)
        return r;
    *ret_usec = (uint64_t)usec;
    return 0;
}

char *format_size(char *buffer, size_t size, int64_t bytes)
{
    static const char *const names[] = { "kB", "MB", "GB", "TB", "PB" };
    int64_t tenth = 100;
    size_t unit = 0;

    if (bytes < 1000)
        return text_format(buffer, size, "%" PRId64 " B", bytes);
    for (; bytes / tenth >= 10000 && unit + 1 < ELEMENTS(names); unit++)
        tenth *= 1000;
    return text_format(buffer, size, "%" PRId64 ".%d %s", bytes / tenth / 10,
                       (int)(bytes / tenth % 10), names[unit]);
}
