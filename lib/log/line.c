#include "log/line.h"

#include <fnmatch.h>

#include "util/pci_address.h"
#include "util/text.h"

#define DIGITS "0123456789"
#define HEX DIGITS "abcdefABCDEF"

const char *log_skip(const char *text, const char *prefix)
{
    return text ? startswith(text, prefix) : NULL;
}

const char *log_skip_number(const char *text, int64_t *ret_number)
{
    size_t length = text ? strspn(text, DIGITS) : 0;

    if (length == 0 || length > 18)
        return NULL;
    *ret_number = strtoll(text, NULL, 10);
    return text + length;
}

const char *log_skip_address(const char *text, char ret_bus_id[32])
{
    size_t domain = text ? strspn(text, HEX) : 0;

    if (domain < 4 || domain > 8 ||
        fnmatch(":[[:xdigit:]][[:xdigit:]]:[[:xdigit:]][[:xdigit:]]*", text + domain, 0) != 0)
        return NULL;

    const char *end = text + domain + strlen(":00:00");
    bool has_function = end[0] == '.' && end[1] >= '0' && end[1] <= '7';
    char address[32];

    TEXT_FORMAT(address, "%.*s.%c", (int)(end - text), text, has_function ? end[1] : '0');
    if (!bus_id_parse(address, ret_bus_id))
        return NULL;
    return has_function ? end + strlen(".0") : end;
}

const char *log_skip_device(const char *line, const char *drivers, char ret_bus_id[32])
{
    size_t length = strcspn(line, " ");
    char driver[64];

    if (!line[length] || length >= sizeof driver)
        return NULL;
    *(char *)mempcpy(driver, line, length) = '\0';
    if (drivers && !text_has_word(drivers, driver))
        return NULL;
    return log_skip(log_skip_address(line + length + 1, ret_bus_id), ": ");
}

const char *log_skip_any_device(const char *line, const char *drivers, struct log_message *parsed)
{
    size_t length = strcspn(line, " ");
    const char *name = line + length + !!line[length], *end = strchrnul(name, ' ');
    const char *module = TEXT("%.*s", (int)length, line);

    if (end - name < 2 || end[-1] != ':' || !*end || (size_t)(end - name) > sizeof parsed->bus_id ||
        (drivers && !text_has_word(drivers, module)))
        return NULL;
    TEXT_COPY(parsed->module, module);
    TEXT_COPY(parsed->bus_id, TEXT("%.*s", (int)(end - name - 1), name));
    return end + 1;
}

/* "[drm:function] " or "[drm:function [module]] ". */
static const char *skip_function(const char *text)
{
    const char *end = startswith(text, "[drm:") ? strstr(text, "] ") : NULL;

    return log_skip(end, "] ");
}

static const char *skip_numbered(const char *text, const char *name)
{
    int64_t unused;

    return log_skip(log_skip_number(log_skip(text, name), &unused), ": ");
}

const char *log_skip_labels(const char *text, const char *own_label)
{
    for (const char *rest = text; rest;) {
        text = rest;
        rest = startswith(text, own_label)   ?: startswith(text, "[drm] ")
               ?: startswith(text, "*ERROR* ") ?: skip_function(text)
               ?: skip_numbered(text, "Tile")  ?: skip_numbered(text, "GT");
    }
    return text;
}

bool log_match(const char *message, const struct log_phrase *phrases, struct log_message *parsed)
{
    for (; message && phrases->pattern; phrases++) {
        if (fnmatch(phrases->pattern, message, 0) != 0)
            continue;
        parsed->finding = phrases->finding;
        parsed->recovered = phrases->recovered;
        parsed->event = phrases->event;
        TEXT_COPY(parsed->detail, phrases->detail ?: "");
        return true;
    }
    return false;
}

bool log_match_start(const char *line, const char *drivers, struct log_message *parsed)
{
    const char *name = startswith(line, "[drm] Initialized ");

    parsed->recovered =
        name && text_has_word(drivers, TEXT("%.*s", (int)strcspn(name, " "), name)) &&
        log_skip(log_skip_address(log_skip(strstr(name, " for "), " for "), parsed->bus_id),
                 " on minor ");
    parsed->event = parsed->recovered ? LOG_EVENT_STARTED : LOG_EVENT_NONE;
    return parsed->recovered;
}
