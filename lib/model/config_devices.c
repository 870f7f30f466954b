#include "model/config_devices.h"

#include "util/number.h"
#include "util/text.h"

enum { MOST_PARTS = 4 };

/* How many numbers the text is made of, or 0 if it has anything else. */
static size_t split_numbers(const char *text, const char *separators, bool decimal,
                            unsigned ret_numbers[MOST_PARTS])
{
    size_t count = 0;

    for (char *rest = TEXT("%s", text); rest; count++) {
        const char *part = strsep(&rest, separators);
        uint64_t number;

        if (count == MOST_PARTS || parse_hex(part, &number) < 0 || number > UINT32_MAX ||
            (decimal && !text_is_numbered(part, "")))
            return 0;
        ret_numbers[count] = (unsigned)(decimal ? strtoul(part, NULL, 10) : number);
    }
    return count;
}

static const char *format_address(char *buffer, size_t size, unsigned domain, const unsigned *rest)
{
    return text_format(buffer, size, "%04x:%02x:%02x.%x", domain, rest[0], rest[1], rest[2]);
}

/* PCI:1:0:0 or PCI:1@0:0:0, in decimal. */
static const char *from_xorg(char *buffer, size_t size, const char *text)
{
    unsigned n[MOST_PARTS];
    size_t count = split_numbers(text, ":@", true, n);

    if (count == 4 && strchr(text, '@'))
        return format_address(buffer, size, n[1], (unsigned[]){ n[0], n[2], n[3] });
    return count == 3 ? format_address(buffer, size, 0, n) : NULL;
}

/* 01:00.* and 00000000:01:*, which have wildcards and so are no numbers. */
static const char *from_glob(char *buffer, size_t size, const char *text)
{
    size_t digits = strspn(text, "0123456789abcdef");

    if (digits == 2 && text[digits] == ':')
        return text_format(buffer, size, "0000:%s", text);
    if (digits == 8 && text[digits] == ':' && startswith(text, "0000"))
        return text_format(buffer, size, "%s", text + 4);
    return NULL;
}

const char *config_device_spelling(char *buffer, size_t size, const char *pattern)
{
    char *text = text_lower(TEXT("%s", startswith(pattern, "/sys/") ? basename(pattern) : pattern));
    unsigned n[MOST_PARTS];

    if (*text == '[' && endswith(text, "]")) {
        text[strlen(text) - 1] = '\0';
        text++;
    }
    if (startswith(text, "pci:") && !strchr(text, '.'))
        return from_xorg(buffer, size, text + 4);
    if (startswith(text, "pci") && text[3] && strchr("-_@:", text[3]))
        text += 4;

    size_t count = split_numbers(text, ":._", false, n);
    if (count >= 3)
        return format_address(buffer, size, count == 4 ? n[0] : 0, n + count - 3);
    if (count == 2 && strcspn(text, ":") >= 4 && strchr(text, ':'))
        return text_format(buffer, size, "%04x:%04x", n[0], n[1]);
    return count ? NULL : from_glob(buffer, size, text);
}

static const char *plain_name(char buffer[TEXT_SIZE], const char *name)
{
    return config_device_spelling(buffer, TEXT_SIZE, name)
               ?: strncasecmp(name, "GPU-", strlen("GPU-")) == 0 ? name + strlen("GPU-")
                                                                 : name;
}

bool device_name_is(const char *written, const char *name)
{
    return *name && strcasecmp(plain_name((char[TEXT_SIZE]){ 0 }, written),
                               plain_name((char[TEXT_SIZE]){ 0 }, name)) == 0;
}
