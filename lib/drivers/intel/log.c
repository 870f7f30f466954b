/* What i915 and xe log: hangs, resets, and giving up. */
#include "log/vendors.h"

#include "util/text.h"

#define MODULES "i915 xe"

static const struct log_phrase phrases[] = {
    { "GPU HANG: ecode *", FINDING_PROGRAM_ERROR, .detail = "GPU hang" },
    { "Timedout job*", FINDING_PROGRAM_ERROR, .detail = "a job timed out" },
    { "Engine reset: *", FINDING_DEVICE_RESET, .detail = "one engine" },
    /* That is how it also tries again with a GPU that it had given up on. */
    { "Resetting chip *", FINDING_DEVICE_RESET, .recovered = true },
    { "Resetting * for *", FINDING_DEVICE_RESET, .detail = "one engine" },
    { "device wedged, but recovered through reset*", FINDING_DEVICE_RESET, .recovered = true },
    { "Failed to initialize GPU, declaring it wedged*", FINDING_WEDGED, .detail = "at its start",
      LOG_EVENT_BEFORE_START },
    { "Failed to re-initialize GPU*, declaring it wedged*", FINDING_WEDGED,
      .detail = "at a resume" },
    { "Failed to reset chip*", FINDING_WEDGED },
    { "CRITICAL: Xe has declared device * as wedged*", FINDING_WEDGED },
    { "device wedged, needs recovery*", FINDING_WEDGED },
    { 0 },
};

bool intel_parse_log(const char *line, struct log_message *parsed)
{
    const char *message = log_skip_device(line, MODULES, parsed->bus_id);

    /* Old kernels do not say which device it is. */
    if (!message && !startswith(line, "[drm] GPU HANG: ") && !startswith(line, "drm/i915: "))
        return log_match_start(line, MODULES, parsed);
    return log_match(log_skip_labels(message ?: line, "drm/i915: "), phrases, parsed);
}
