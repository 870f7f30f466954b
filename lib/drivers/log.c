/* The lines that all accelerators' drivers have in common, and the few of those with no parser of
 * their own. */
#include "log/vendors.h"
#include "util/text.h"

const char drivers_that_log[] =
    "amdgpu radeon amdxdna i915 xe intel_vpu habanalabs nvidia nouveau nvgpu gk20a mtgpu metax "
    "etnaviv axcl_host ax_pcie_host_dev tenstorrent drv_pcie_host devdrv_device_driver mic "
    "mic_host "
    "mic_x200 apex ve_drv fastrpc qaic msm adreno dxgkrnl cambricon-drv cambricon_drv rknpu RKNPU "
    "rocket "
    "ethosu panthor tyr panfrost lima mali hailo_pci hailo hailo1x_pci hailo1x v3d asahi neuron "
    "neuron-driver kunlun";

static const struct log_phrase phrases[] = {
    { "probe with driver * failed with error -*", FINDING_PROBE_FAILED },
    { "*SVA bind device failed, ret -19*", FINDING_OPEN_FAILED,
      .detail = "the IOMMU gives it no SVA" },
    { "*SVA bind device failed, ret -95*", FINDING_OPEN_FAILED,
      .detail = "the IOMMU gives it no SVA" },
    { "Resetting GPU for hang*", FINDING_DEVICE_RESET, .detail = "after a hang" },
    { "*recover hung GPU*", FINDING_DEVICE_RESET, .detail = "after a hang" },
    { "*hangcheck recover*", FINDING_DEVICE_RESET, .detail = "after a hang" },
    { "*Recovering the [NV]PU*", FINDING_DEVICE_RESET },
    { "*hangcheck detected gpu lockup*", FINDING_PROGRAM_ERROR, .detail = "GPU lockup" },
    { "GPU lockup*", FINDING_PROGRAM_ERROR, .detail = "GPU lockup" },
    { "gpu sched timeout*", FINDING_PROGRAM_ERROR, .detail = "a job timed out" },
    { "job timeout*", FINDING_PROGRAM_ERROR, .detail = "a job timed out" },
    { "[gp]p job timeout*", FINDING_PROGRAM_ERROR, .detail = "a job timed out" },
    { "*TDR detected*", FINDING_PROGRAM_ERROR, .detail = "a job timed out" },
    { 0 },
};

/* "[drm:function [MODULE]] ", with which older kernels name the driver and not the device. */
static const char *skip_function_of_module(const char *line, struct log_message *parsed)
{
    const char *start = startswith(line, "[drm:") ? log_skip(strchr(line, ' '), " [") : NULL;
    const char *end = start ? strstr(start, "]] ") : NULL;

    if (!end)
        return NULL;
    TEXT_COPY(parsed->module, TEXT("%.*s", (int)(end - start), start));
    return text_has_word(drivers_that_log, parsed->module) ? end + strlen("]] ") : NULL;
}

/* "MODULE: probe of DEVICE failed with error -22", until Linux 6.8. */
static bool parse_old_probe_failure(const char *line, struct log_message *parsed)
{
    size_t length = strcspn(line, ": ");
    const char *name = startswith(line + length, ": probe of ");

    TEXT_COPY(parsed->module, TEXT("%.*s", (int)length, line));
    if (!name || !text_has_word(drivers_that_log, parsed->module) ||
        !startswith(strchrnul(name, ' '), " failed with error -"))
        return false;
    TEXT_COPY(parsed->bus_id, TEXT("%.*s", (int)strcspn(name, " "), name));
    parsed->finding = FINDING_PROBE_FAILED;
    return true;
}

static bool is_error(const char *line, const char *message)
{
    /* What a program did is no part of a probe, and may have that program's name in it. */
    if (strcasestr(line, "pid") || strcasestr(line, "process") || strcasestr(line, "optional"))
        return false;
    return strstr(line, "*ERROR* ") || strcasestr(message, "fail") ||
           strcasestr(message, "error") || strcasestr(message, "timed out") ||
           strcasestr(message, "unable to");
}

bool drivers_parse_log(const char *line, struct log_message *parsed)
{
    const char *message = log_skip_any_device(line, drivers_that_log, parsed)
                              ?: skip_function_of_module(line, parsed);

    if (!message)
        return parse_old_probe_failure(line, parsed);

    message = log_skip_labels(message, TEXT("%s: ", parsed->module));
    if (log_match(message, phrases, parsed))
        return true;
    parsed->event = LOG_EVENT_ERROR;
    TEXT_COPY(parsed->detail, TEXT("%.*s", (int)strcspn(message, "|\\"), message));
    return is_error(line, message);
}
