#include "log/parsers.h"

#include "device/drivers.h"
#include "probe/health/pcie.h"

bool log_parse(const char *line, struct log_entry *ret_entry)
{
    struct kmsg_record record;

    if (!kmsg_parse(line, &record))
        return false;
    DRIVER_FOREACH (driver) {
        struct log_message parsed = { 0 };

        if (driver->care && driver->care->parse_log &&
            driver->care->parse_log(record.text, &parsed)) {
            *ret_entry = (struct log_entry){ record, parsed, driver->care };
            return true;
        }
    }

    struct log_message parsed = { 0 };
    if (!pcie_parse_log(record.text, &parsed))
        return false;
    *ret_entry = (struct log_entry){ record, parsed };
    return true;
}

bool log_matters(json_object *profile)
{
    DOC_FOREACH (device, doc_get(profile, "accelerators"))
        if (doc_is(profile, "host_os", "linux") && doc_get(device, "bus_id"))
            return true;
    return false;
}
