/* What NVIDIA's drivers log: Xids, SXids, and GPUs that are lost or do not start. */
#include "log/vendors.h"

#include <inttypes.h>

#include "util/text.h"

enum { XID_FIRST_NVLINK5 = 144, XID_LAST_NVLINK5 = 150, XID_RECOVERY_ACTION = 154 };

/* By the action that NVIDIA's Xid catalog gives. Any other, also a future one, is a notice. */
static const struct xid_class {
    enum finding finding;
    const char *xids;
} classes[] = {
    { FINDING_PROGRAM_ERROR,
      "8 11 13 25 31 32 39 40 41 43 45 60 68 69 70 71 72 75 76 77 80 82 83 84 85 86 88 89 96 97 98 "
      "99 100 101 102 103 104 105 126 127 128 129 130 131 132 133 134 135 139" },
    { FINDING_MEMORY_CORRECTED, "63 92" },
    { FINDING_MEMORY_CONTAINED, "94" },
    { FINDING_MEMORY_UNCORRECTED, "48 64 95 140 171 172" },
    { FINDING_ENGINE_TIMEOUT, "109" },
    { FINDING_FIRMWARE_FAULT, "46 62 110 119 120 143 156 158 169" },
    { FINDING_PEER_LINK_FAILED, "74 136 155" },
    { FINDING_REBOOT_REQUIRED, "151" },
    { FINDING_PCIE_FATAL, "167" },
    { FINDING_OFF_THE_BUS, "79" },
    { FINDING_POWER_CABLE, "54" },
};

enum finding nvidia_recovery_finding(int64_t action)
{
    static const enum finding asked[] = {
        FINDING_NONE,           FINDING_RESET_REQUIRED, FINDING_REBOOT_REQUIRED,
        FINDING_DRAIN_REQUIRED, FINDING_RESET_REQUIRED, FINDING_DRAIN_REQUIRED,
    };

    return action >= 0 && (size_t)action < ELEMENTS(asked) ? asked[action] : FINDING_DRIVER_NOTICE;
}

/* The driver's words follow the process's name, so the last match is the driver's. */
static const char *find_last(const char *text, const char *part)
{
    const char *last = NULL;

    for (const char *at = text; (at = strstr(at, part)); at++)
        last = at;
    return last;
}

static enum finding classify_link_error(const char *text)
{
    const char *fatal = find_last(text, " Fatal "), *nonfatal = find_last(text, " Nonfatal ");

    return fatal && (!nonfatal || fatal > nonfatal) ? FINDING_PEER_LINK_FAILED
                                                    : FINDING_LINK_NOTICE;
}

static enum finding classify(int64_t xid, const char *text)
{
    const char *number = TEXT("%" PRId64, xid);

    if (xid == XID_RECOVERY_ACTION) {
        const char *action = log_skip(find_last(text, ") to 0x"), ") to 0x");
        int64_t value;

        return log_skip(log_skip_number(action, &value), " (") ? nvidia_recovery_finding(value)
                                                               : FINDING_DRIVER_NOTICE;
    }
    if (xid >= XID_FIRST_NVLINK5 && xid <= XID_LAST_NVLINK5)
        return classify_link_error(text);
    FOREACH (class, classes)
        if (text_has_word(class->xids, number))
            return class->finding;
    return FINDING_DRIVER_NOTICE;
}

/* "PCI:0000:05:00 GPU-I:05): 79, " with or without its first and middle parts. */
static const char *skip_place_and_number(const char *text, char bus_id[32], int64_t *number)
{
    text = log_skip_address(log_skip(text, "PCI:") ?: text, bus_id);
    text = log_skip_number(log_skip(text ? strchr(text, ')') : NULL, "): "), number);
    return text && (!*text || *text == ',') ? text : NULL;
}

static bool parse_xid(const char *text, struct log_message *parsed)
{
    int64_t xid;

    if (!(text = skip_place_and_number(text, parsed->bus_id, &xid)))
        return false;
    parsed->finding = classify(xid, text);
    parsed->xid = xid;
    parsed->recovered = parsed->finding == FINDING_NONE;
    TEXT_FORMAT(parsed->detail, "Xid %" PRId64, xid);
    return true;
}

static bool parse_switch(const char *text, struct log_message *parsed)
{
    int64_t number;

    text = log_skip(log_skip_number(text, &number), ": SXid (");
    text = skip_place_and_number(text, parsed->bus_id, &number);

    /* The lines that follow one of these repeat its number, with data in place of a severity. */
    if (log_skip(text, ", Fatal"))
        parsed->finding = FINDING_SWITCH_FAILED;
    else if (log_skip(text, ", Non-fatal"))
        parsed->finding = FINDING_LINK_NOTICE;
    else
        return false;
    parsed->of_machine = true;
    TEXT_FORMAT(parsed->detail, "SXid %" PRId64 " on %s", number, parsed->bus_id);
    return true;
}

bool nvidia_parse_log(const char *line, struct log_message *parsed)
{
    static const struct log_phrase of_gpu[] = {
        { ": GPU has fallen off the bus*", FINDING_OFF_THE_BUS },
        { ": RmInitAdapter failed!*", FINDING_START_FAILED },
        { 0 },
    };
    /* At its probe: one record, in which /dev/kmsg spells the line breaks out. */
    static const struct log_phrase of_probe[] = {
        { "*fallen off the bus*", FINDING_OFF_THE_BUS },
        { 0 },
    };
    const char *message = startswith(line, "NVRM: ");

    if (!message)
        return parse_switch(startswith(line, "nvidia-nvswitch"), parsed);
    if (startswith(message, "loading NVIDIA UNIX "))
        return parsed->recovered = true;
    return parse_xid(startswith(message, "Xid ("), parsed) ||
           log_match(log_skip_address(startswith(message, "GPU "), parsed->bus_id), of_gpu,
                     parsed) ||
           log_match(log_skip_address(startswith(message, "The NVIDIA GPU "), parsed->bus_id),
                     of_probe, parsed);
}
