#include "health/checks.h"

/* Not what somebody chose, such as a blacklist or a driver that was removed. */
static bool driver_is_broken(const struct device *device)
{
    switch (device->cause) {
    case CAUSE_EXCLUDED:
    case CAUSE_RECOVERY_MODE: /* has a finding of its own */
        return false;
    case CAUSE_BAR_UNASSIGNED:
    case CAUSE_MODULE_NOT_BUILT:
    case CAUSE_SECURE_BOOT:
    case CAUSE_FIRMWARE_ABSENT:
    case CAUSE_DRIVER_TOO_NEW:
    case CAUSE_DRIVER_TOO_OLD:
    case CAUSE_WRONG_FLAVOUR:
        if (device->reason == REASON_NO_DRIVER)
            return true;
        break;
    default:
        break;
    }
    return device->reason == REASON_PROBE_FAILED || device->reason == REASON_FIRMWARE_MISSING;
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
    observe_state(seen, FINDING_DRIVER_FAILED, driver_is_broken(device),
                  device->cause ? cause_code(device->cause) : reason_code(device->reason));
    observe_state(seen, FINDING_RECOVERY_MODE, device->cause == CAUSE_RECOVERY_MODE, NULL);
    observe_state(seen, FINDING_NO_FABRIC_MANAGER, device->cause == CAUSE_FABRIC_MANAGER_STOPPED,
                  NULL);
}

static void check_pcie(const struct sample *pcie, struct observations *seen)
{
    observe_metric(seen, FINDING_PCIE_ERROR_RATE, OBSERVED_RATE, pcie, METRIC_AER_CORRECTED,
                   USUAL_ERROR_LIMIT, NULL);
    observe_metric(seen, FINDING_PCIE_UNCORRECTED, OBSERVED_TOTAL, pcie, METRIC_AER_NONFATAL, 0,
                   "AER");
    observe_metric(seen, FINDING_PCIE_FATAL, OBSERVED_TOTAL, pcie, METRIC_AER_FATAL, 0, "AER");
    observe_metric(seen, FINDING_LINK_NARROW, OBSERVED_STATE, pcie, METRIC_NARROW_WIDTH, 0,
                   sample_text(pcie, METRIC_NARROW_LINK));
}

bool checks_skip(const struct device *device)
{
    return device->reason == REASON_PASSTHROUGH ||
           (!device->binding && device->reason != REASON_NOT_RESPONDING);
}

void checks_run(const struct device *device, struct observations *seen)
{
    check_response(device, seen);
    check_reason(device, seen);
    if (checks_skip(device) || device->pm.suspended)
        return;

    if (device->kernel.failed_groups & GROUP_COUNTERS)
        seen->lacks = "counters";
    seen->began = source_sampled(&device->kernel, GROUP_COUNTERS);
    check_pcie(&device->kernel.latest, seen);
    if (device->driver->check && device->reason != REASON_NOT_RESPONDING)
        device->driver->check(device, seen);
}
