/* What amdgpu logs: hangs, resets and hardware errors. */
#include "log/vendors.h"

#include "util/text.h"

/* A ring that cannot be reset is followed by a reset of the whole GPU, which has the last word. */
static const struct log_phrase phrases[] = {
    { "ring * timeout, *", FINDING_PROGRAM_ERROR, .detail = "a ring timed out" },
    { "[Rr]ing * reset succeeded*", FINDING_DEVICE_RESET, .detail = "one ring" },
    { "[Rr]ing * reset fail*", FINDING_DEVICE_RESET, .detail = "one ring" },
    { "GPU reset begin!*", FINDING_DEVICE_RESET },
    { "GPU reset(*) succeeded*", FINDING_DEVICE_RESET, .recovered = true },
    { "device wedged, but recovered through reset*", FINDING_DEVICE_RESET, .recovered = true },
    { "GPU reset(*) failed*", FINDING_WEDGED },
    { "GPU reset end with ret = -*", FINDING_WEDGED },
    { "Fatal error during GPU init*", FINDING_PROBE_FAILED },
    { "resume of IP block <*> failed*", FINDING_RESUME_FAILED },
    { "amdgpu_device_ip_resume failed*", FINDING_RESUME_FAILED },
    { "SMU is resumed successfully*", .event = LOG_EVENT_RESUMED },
    { "device lost from bus!*", FINDING_OFF_THE_BUS },
    { 0 },
};

/* A sound card also leaves one unanswered now and then. */
static const struct log_phrase unanswered[] = {
    { "*[Ff]ailed to send message*", FINDING_CONTROLLER_SILENT, .event = LOG_EVENT_IF_REPEATED },
    { "*last message was failed*", FINDING_CONTROLLER_SILENT, .event = LOG_EVENT_IF_REPEATED },
    { "SMU: I'm not done with your previous command*", FINDING_CONTROLLER_SILENT,
      .event = LOG_EVENT_IF_REPEATED },
    { "SMU: No response*", FINDING_CONTROLLER_SILENT, .event = LOG_EVENT_IF_REPEATED },
    { "Msg issuing pre-check failed*", FINDING_CONTROLLER_SILENT, .event = LOG_EVENT_IF_REPEATED },
    { 0 },
};

static const struct log_phrase errors[] = {
    { "uncorrectable hardware errors detected*", FINDING_HARDWARE_ERROR, .detail = "RAS" },
    { "correctable hardware errors detected*", FINDING_MEMORY_CORRECTED, .detail = "RAS" },
    { "deferred hardware errors detected*", FINDING_MEMORY_CONTAINED, .detail = "RAS" },
    { 0 },
};

/* "{7}", the number of the event that a line belongs to, where the kernel has it. */
static const char *skip_event(const char *message)
{
    int64_t unused;
    const char *rest = log_skip(log_skip_number(log_skip(message, "{"), &unused), "}");

    return rest ? rest + strspn(rest, " ") : message;
}

/* "socket: 4, die: 0, " before the count, where the kernel has it; the last comma comes and goes.
 */
static const char *skip_die(const char *message)
{
    int64_t unused;
    const char *rest = log_skip(log_skip_number(log_skip(message, "socket: "), &unused), ", die: ");

    rest = log_skip_number(rest, &unused);
    return rest ? rest + strspn(rest, ", ") : message;
}

/* Without "new" the count is a sum, which the driver logs again whenever anyone asks for it. */
static bool parse_errors(const char *message, struct log_message *parsed)
{
    int64_t count = 0;
    const char *rest = log_skip(log_skip_number(skip_die(skip_event(message)), &count), " ");
    const char *fresh = log_skip(rest, "new ");

    parsed->total = fresh ? 0 : count;
    return count > 0 && log_match(fresh ?: rest, errors, parsed);
}

bool amd_parse_log(const char *line, struct log_message *parsed)
{
    const char *message = log_skip_device(line, "amdgpu", parsed->bus_id);

    /* Older kernels log these without saying whose they are. */
    if (!message && !startswith(line, "[drm:amdgpu_") && !startswith(line, "amdgpu: "))
        return log_match_start(line, "amdgpu", parsed);
    message = log_skip_labels(message ?: line, "amdgpu: ");
    return log_match(message, phrases, parsed) || log_match(message, unanswered, parsed) ||
           parse_errors(message, parsed);
}
