#include "log/parsers.h"

#include "log/vendors.h"
#include "util/text.h"

/* Only of the classes of accelerators: displays, coprocessors and processing accelerators. */
static bool parse_arrival(const char *message, struct log_message *parsed)
{
    static const struct log_phrase phrases[] = {
        { "?????:????? type 00 class 0x03*" },
        { "?????:????? type 00 class 0x0b40*" },
        { "?????:????? type 00 class 0x12*" },
        { 0 },
    };

    return parsed->arrived = log_match(message, phrases, parsed);
}

/*
 * The kernel limits the rate of these lines, and they do not say which error it was. So all but a
 * fatal one are only notices, and the counters decide.
 */
static bool pcie_parse_log(const char *line, struct log_message *parsed)
{
    static const struct log_phrase phrases[] = {
        { "Correct*", FINDING_LINK_NOTICE, .detail = "PCIe, corrected" },
        { "Uncorrect* (Non-Fatal)*", FINDING_LINK_NOTICE, .detail = "PCIe, not fatal" },
        { "Uncorrect* (Fatal)*", FINDING_PCIE_FATAL, .detail = "AER" },
        { 0 },
    };
    const char *message = log_skip_device(line, NULL, parsed->bus_id);

    if (startswith(line, "pci ") && parse_arrival(message, parsed))
        return true;
    message = log_skip(message, "AER: ") ?: message;
    if (message && startswith(message + strspn(message, " "), "[ 5] SDES")) {
        parsed->event = LOG_EVENT_LINK_DOWN;
        return true;
    }
    return log_match(log_skip(message, "PCIe Bus Error: severity="), phrases, parsed);
}

/* The PCI and power cores put the driver's name first, or the bus's if there is none. */
static bool power_parse_log(const char *line, struct log_message *parsed)
{
    static const struct log_phrase of_device[] = {
        { "Unable to change power state from * to D0*", FINDING_RESUME_FAILED,
          .detail = "it does not power up" },
        { "can't change power state from * to D0*", FINDING_RESUME_FAILED,
          .detail = "it does not power up" },
        { "not ready *ms after resume; giving up*", FINDING_RESUME_FAILED,
          .detail = "it does not power up" },
        { "PM: failed to resume*: error -*", FINDING_RESUME_FAILED, .detail = "after a suspend" },
        { "PM: failed to restore*: error -*", FINDING_RESUME_FAILED,
          .detail = "after hibernation" },
        { 0 },
    };
    static const struct log_phrase of_machine[] = {
        { "PM: suspend entry*", .event = LOG_EVENT_SUSPEND_ENTRY },
        { "PM: suspend exit*", .event = LOG_EVENT_SUSPEND_EXIT },
        { 0 },
    };
    /* Older kernels: "PM: Device NAME failed to resume async: error -5". */
    const char *name = startswith(line, "PM: Device ");

    if (name) {
        TEXT_COPY(parsed->bus_id, TEXT("%.*s", (int)strcspn(name, " "), name));
        return log_match(TEXT("PM:%s", strchrnul(name, ' ')), of_device, parsed);
    }
    return log_match(line, of_machine, parsed) ||
           log_match(log_skip_any_device(line, NULL, parsed), of_device, parsed);
}

bool log_parse(const char *line, struct log_entry *ret_entry)
{
    static const struct {
        bool (*parse)(const char *line, struct log_message *parsed);
        const char *modules;
    } parsers[] = {
        { nvidia_parse_log, "nvidia" },
        { amd_parse_log, "amdgpu" },
        { intel_parse_log, "i915 xe" },
        { pcie_parse_log },
        { power_parse_log },
        { drivers_parse_log },
    };
    struct kmsg_record record;

    if (!kmsg_parse(line, &record))
        return false;
    FOREACH (parser, parsers) {
        struct log_message parsed = { 0 };

        if (parser->parse(record.text, &parsed)) {
            *ret_entry = (struct log_entry){ record, parsed, parser->modules };
            return true;
        }
    }
    return false;
}
