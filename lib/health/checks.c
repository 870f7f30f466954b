#include "health/checks.h"
#include "device/pcie.h"

static bool is_by_choice(const struct device *device)
{
    return device->reason == REASON_PASSTHROUGH || device->cause == CAUSE_EXCLUDED ||
           device->cause == CAUSE_BLACKLISTED || device->cause == CAUSE_NOMODESET ||
           device->cause == CAUSE_IOMMU_DISABLED;
}

bool checks_probe_is_moot(const struct device *device)
{
    return device->apis[0] || is_by_choice(device);
}

static void check_driver(const struct device *device, struct observations *seen)
{
    bool lacks_driver = device->reason == REASON_NO_DRIVER ||
                        device->reason == REASON_PROBE_FAILED ||
                        device->reason == REASON_FIRMWARE_MISSING;

    /* Recovery mode has a finding of its own. */
    observe_state(seen, FINDING_DRIVER_FAILED,
                  lacks_driver && !is_by_choice(device) && device->cause != CAUSE_RECOVERY_MODE,
                  device->cause ? cause_code(device->cause) : reason_code(device->reason));

    /* Any other driver may yet load or bind, late in the boot. */
    seen->items[FINDING_DRIVER_FAILED].is_certain = device->cause == CAUSE_MODULE_NOT_INSTALLED ||
                                                    device->cause == CAUSE_WRONG_FLAVOUR ||
                                                    device->cause == CAUSE_BAR_UNASSIGNED;

    for (enum finding finding = FINDING_NONE + 1; finding < FINDING_COUNT; finding++)
        if (findings[finding].flags & FINDING_UNTIL_USABLE && checks_probe_is_moot(device))
            observe(seen, finding, OBSERVED_REFUTED, 0, 0, NULL);
}

/* A new device whose probe hangs is unusable at once, but has failed only if that lasts. */
static void check_response(const struct device *device, struct observations *seen)
{
    bool is_lost = device_status(device) == STATUS_LOST;
    enum cause cause =
        device->kernel.status == STATUS_LOST ? device->kernel.cause : device->vendor_source.cause;

    if (device->reason == REASON_NOT_RESPONDING && device->cause != CAUSE_DRIVER_HANGS)
        observe_state(seen, FINDING_NOT_RESPONDING, true, cause_code(device->cause));
    else if (is_lost || device_status(device) < STATUS_TIMEOUT)
        observe_state(seen, FINDING_NOT_RESPONDING, is_lost, cause_code(cause));
}

static void check_reason(const struct device *device, struct observations *seen)
{
    observe_state(seen, FINDING_DRIVER_MISMATCH, device->reason == REASON_VERSION_MISMATCH, NULL);
    observe_state(seen, FINDING_RESUME_FAILED, device->pm.has_failed, "runtime_status is error");
    observe_state(seen, FINDING_RECOVERY_MODE, device->cause == CAUSE_RECOVERY_MODE, NULL);
    observe_state(seen, FINDING_NO_FABRIC_MANAGER, device->cause == CAUSE_FABRIC_MANAGER_STOPPED,
                  NULL);
}

/* Without its load, a link at its lowest speed is taken to idle. */
static bool link_idles(const struct device *device)
{
    const struct sample *load = device_facts(device);

    if (!device->driver->narrows_when_idle)
        return false;
    return load->known[METRIC_BUSY] ? sample_get(load, METRIC_BUSY) < PCIE_BUSY_PERCENT
                                    : sample_get(&device->kernel.latest, METRIC_NARROW_GEN) == 1;
}

static void check_pcie(const struct device *device, struct observations *seen)
{
    const struct sample *pcie = &device->kernel.latest;

    observe_metric(seen, FINDING_PCIE_REPLAY_RATE, OBSERVED_RATE, pcie, METRIC_PCIE_REPLAYS,
                   USUAL_ERROR_LIMIT, NULL);
    observe_metric(seen, FINDING_PCIE_ERROR_RATE, OBSERVED_RATE, pcie, METRIC_AER_CORRECTED,
                   USUAL_ERROR_LIMIT, NULL);
    observe_metric(seen, FINDING_PCIE_UNCORRECTED, OBSERVED_TOTAL, pcie, METRIC_AER_NONFATAL, 0,
                   "AER");
    observe_metric(seen, FINDING_PCIE_FATAL, OBSERVED_TOTAL, pcie, METRIC_AER_FATAL, 0, "AER");
    if (!sample_get(pcie, METRIC_NARROW_WIDTH) || !link_idles(device))
        observe_metric(seen, FINDING_LINK_NARROW, OBSERVED_STATE, pcie, METRIC_NARROW_WIDTH, 0,
                       sample_text(pcie, METRIC_NARROW_LINK));
}

bool checks_skip(const struct device *device)
{
    return device->reason == REASON_PASSTHROUGH || (device->is_nic && !device->for_jobs) ||
           (!device->binding && device->reason != REASON_NOT_RESPONDING);
}

void checks_run(const struct device *device, struct observations *seen)
{
    if (!device->is_nic || device->for_jobs)
        check_response(device, seen);
    if (!device->is_nic) {
        check_reason(device, seen);
        check_driver(device, seen);
    }
    if (checks_skip(device) || device->pm.suspended)
        return;

    if (device->kernel.failed_groups & GROUP_COUNTERS)
        seen->lacks = "counters";
    seen->began = source_sampled(&device->kernel, GROUP_COUNTERS);
    check_pcie(device, seen);
    if (device->driver->check && device->reason != REASON_NOT_RESPONDING)
        device->driver->check(device, seen);
}
