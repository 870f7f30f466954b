#include "log/parsers.h"

#include "log/vendors.h"
#include "util/text.h"

/* Only of the classes that accelerators have: displays, coprocessors and processing accelerators.
 */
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
    return log_match(log_skip(message, "PCIe Bus Error: severity="), phrases, parsed);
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
