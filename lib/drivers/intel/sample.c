/* i915 and xe. Neither has a file for load or power, only counters of idle time and of energy. */
#include "device/pcie.h"
#include "drivers/intel/intel.h"

/* Below the card's folder in drm/ for i915, and below the device's for xe. */
struct files {
    const char *clock, *idle_ms, *throttling, *reason_prefix;
};

static const struct files i915_files = {
    "gt_act_freq_mhz",
    "gt/gt0/rc6_residency_ms",
    "gt/gt0/throttle_reason_status",
    "gt/gt0/throttle_reason_",
};

static const struct files xe_files = {
    "tile0/gt0/freq0/act_freq",
    "tile0/gt0/gtidle/idle_residency_ms",
    "tile0/gt0/freq0/throttle/status",
    "tile0/gt0/freq0/throttle/reason_",
};

static const struct {
    const char *name;
    enum throttle cause;
} reasons[] = {
    { "pl1", THROTTLE_POWER },       { "pl2", THROTTLE_POWER },
    { "pl4", THROTTLE_POWER },       { "thermal", THROTTLE_THERMAL },
    { "prochot", THROTTLE_THERMAL }, { "ratl", THROTTLE_THERMAL },
    { "vr_tdc", THROTTLE_CURRENT },  { "vr_thermalert", THROTTLE_THERMAL },
};

static void read_causes(struct sampler *sampler, const char *folder, const struct files *files)
{
    int64_t causes = 0, value;

    if (root_line_is(sampler->root, TEXT("%s/%s", folder, files->throttling), "0")) {
        sample_set(&sampler->sample, METRIC_THROTTLED, 0);
        return;
    }
    FOREACH (reason, reasons) {
        if (root_read_int(sampler->root,
                          TEXT("%s/%s%s", folder, files->reason_prefix, reason->name), &value) < 0)
            continue;
        causes |= value == 1 ? 1 << reason->cause : 0;
        sample_set(&sampler->sample, METRIC_THROTTLED, causes);
    }
}

void intel_sample(struct sampler *sampler)
{
    bool is_xe = streq(sampler->device->module, "xe");
    const struct files *files = is_xe ? &xe_files : &i915_files;

    sampler_read_shared_memory(sampler);
    if (!sampler_wants(sampler, GROUP_LOAD | GROUP_THERMAL))
        return;
    if (sampler->groups & GROUP_LOAD)
        pcie_sample_link(sampler);

    cleanup(strv_clear) struct strv cards =
        root_list_numbered(sampler->root, SAMPLER_FILE(sampler, "drm"), "card");
    if (!is_xe && !cards.count)
        return;

    const char *folder =
        is_xe ? sampler->device->path : SAMPLER_FILE(sampler, TEXT("drm/%s", cards.items[0]));
    sampler_read(sampler, TEXT("%s/%s", folder, files->clock), 1, METRIC_CLOCK);
    read_causes(sampler, folder, files);

    /* Where the idle state is switched off, its counter stays at 0 whatever the load. */
    if (sampler_count(sampler, TEXT("%s/%s", folder, files->idle_ms), 1000, COUNTER_IDLE_USEC) &&
        !sampler->counters.values[COUNTER_IDLE_USEC])
        sampler->counters.values[COUNTER_IDLE_USEC] = -1;
}
