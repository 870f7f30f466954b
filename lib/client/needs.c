#include "client/needs.h"

#include "model/condition.h"
#include "util/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

static bool mentions(const char *text, const char *name)
{
    for (size_t length; *text; text += length ?: 1) {
        length = strspn(text, NAME_CHARACTERS);
        if (length == strlen(name) && strncmp(text, name, length) == 0)
            return true;
    }
    return false;
}

bool needs_heat(const char *names, const struct strv *definitions)
{
    if (!names || mentions(names, "thermal") || mentions(names, "thermal_state"))
        return true;

    unsigned needs = condition_needs(names, definitions);
    STRV_FOREACH (definition, definitions)
        if (mentions(names, "tags"))
            needs |= condition_needs(strchr(definition, '=') + 1, definitions);
    return needs & (NEEDS_HEAT | NEEDS_HEALTH);
}

bool needs_windows(const char *names)
{
    return !names || mentions(names, "accelerators");
}

bool needs_counters(const char *names)
{
    return !streq(names, "hardware_class") && !streq(names, NEEDS_ONLY_READINGS);
}

bool needs_readings(const char *names)
{
    return names && (mentions(names, "readings") || condition_needs(names, NULL) & NEEDS_READINGS);
}
