#include "host/supply.h"

#define SUPPLY_FOLDER "/sys/class/power_supply"

/* A USB-C port that charges a phone is online too. */
static bool only_gives_power(struct root *root, const char *folder)
{
    cleanup(strv_clear) struct strv ports =
        root_list(root, TEXT("%s/device/typec", folder), "port");
    bool gives = false;
    char role[64];

    STRV_FOREACH (port, &ports) {
        if (ROOT_READ_LINE(root, TEXT("%s/device/typec/%s/power_role", folder, port), role) < 0)
            continue;
        if (strstr(role, "[sink]"))
            return false;
        gives |= strstr(role, "[source]") != NULL;
    }
    return gives;
}

static bool is_feeding(struct root *root, const char *folder, const char *type)
{
    int64_t online;

    return root_read_int(root, TEXT("%s/online", folder), &online) == 0 && online > 0 &&
           !(streq(type, "USB") && only_gives_power(root, folder));
}

int probe_supply(struct root *root, struct steps *steps, json_object *facts)
{
    cleanup(strv_clear) struct strv names = root_list(root, SUPPLY_FOLDER, ""), batteries = { 0 };
    char type[32];

    /* Asking a battery runs firmware, which can hang. */
    if (names.count && !step_begin(steps, "power_supply"))
        return 0;

    STRV_FOREACH (name, &names) {
        const char *folder = TEXT(SUPPLY_FOLDER "/%s", name);

        /* The scope of a mouse's battery, and of its charger. */
        if (ROOT_READ_LINE(root, TEXT("%s/type", folder), type) < 0 ||
            root_line_is(root, TEXT("%s/scope", folder), "Device"))
            continue;
        if (!streq(type, "Battery") && is_feeding(root, folder, type))
            return doc_set_string(facts, "power_supply", "ac");
        if (streq(type, "Battery") && strv_add(&batteries, folder) < 0)
            return -ENOMEM;
    }

    /* Last, since asking a battery runs firmware. Of two, one may idle. */
    STRV_FOREACH (folder, &batteries)
        if (root_line_is(root, TEXT("%s/status", folder), "Discharging") &&
            !root_line_is(root, TEXT("%s/present", folder), "0"))
            return doc_set_string(facts, "power_supply", "battery");
    return doc_set_string(facts, "power_supply", "ac");
}
