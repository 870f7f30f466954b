#include <inttypes.h>

#include "drivers/nvidia/nvidia.h"
#include "log/vendors.h"

enum { SLOWDOWN = 0x8, SLOWDOWN_BY_HEAT = 0x40, SLOWDOWN_BY_POWER = 0x80 };
enum { FABRIC_NONE, FABRIC_NOT_STARTED, FABRIC_IN_PROGRESS, FABRIC_DONE };
enum { SUMMARY_UNHEALTHY = 2, SUMMARY_LIMITED = 3 };

/* DCGM's limits. The table of retired pages has no room for more. */
enum {
    MANY_ROWS = 512,
    MOST_PAGES = 63,
    LINK_ERRORS_A_MINUTE = 6000,
    LINK_RECOVERIES_A_MINUTE = 1
};

/* A count of 0 alone proves nothing, since not every such Xid is counted. */
static bool memory_is_cleared(const struct sample *nvml)
{
    return nvml->known[METRIC_ECC_UNCORRECTED] && nvml->known[METRIC_RECOVERY_ACTION] &&
           !sample_get(nvml, METRIC_ECC_UNCORRECTED) && !sample_get(nvml, METRIC_RECOVERY_ACTION) &&
           !sample_get(nvml, METRIC_REMAP_PENDING);
}

static void check_memory(const struct sample *nvml, struct observations *seen)
{
    int64_t rows = sample_get(nvml, METRIC_ROWS_UNCORRECTED),
            pages = sample_get(nvml, METRIC_PAGES_RETIRED);

    observe_metric(seen, FINDING_MEMORY_UNCORRECTED,
                   seen->is_live && memory_is_cleared(nvml) ? OBSERVED_REFUTED : OBSERVED_TOTAL,
                   nvml, METRIC_ECC_UNCORRECTED, 0, "ECC");
    observe_metric(seen, FINDING_MEMORY_ERROR_RATE, OBSERVED_RATE, nvml, METRIC_ECC_CORRECTED,
                   USUAL_ERROR_LIMIT, NULL);
    observe_metric(seen, FINDING_REMAP_PENDING, OBSERVED_STATE, nvml, METRIC_REMAP_PENDING, 0,
                   NULL);
    if (nvml->known[METRIC_ROWS_UNCORRECTED])
        observe_state(seen, FINDING_MEMORY_WORN, rows >= MANY_ROWS ? rows : 0,
                      TEXT("%" PRId64 " remapped rows", rows));
    if (nvml->known[METRIC_PAGES_RETIRED])
        observe_state(seen, FINDING_REMAP_FAILED, pages >= MOST_PAGES,
                      TEXT("%" PRId64 " retired pages", pages));
    observe_metric(seen, FINDING_REMAP_FAILED, OBSERVED_STATE, nvml, METRIC_REMAP_FAILED, 0,
                   "row remapping failed");
}

/* Only the end of all demands shows that there has been a reset. */
static void check_recovery(int64_t action, struct observations *seen)
{
    static const enum finding demands[] = { FINDING_RESET_REQUIRED, FINDING_REBOOT_REQUIRED,
                                            FINDING_DRAIN_REQUIRED };

    FOREACH (demand, demands)
        if (action == 0 || *demand == nvidia_recovery_finding(action))
            observe_state(seen, *demand, action != 0, NULL);
}

static void check_slowdown(int64_t reasons, struct observations *seen)
{
    observe_state(seen, FINDING_SLOWDOWN, reasons == SLOWDOWN, NULL);
    observe_state(seen, FINDING_THERMAL_SLOWDOWN, (reasons & SLOWDOWN_BY_HEAT) != 0, NULL);
    observe_state(seen, FINDING_POWER_BRAKE, (reasons & SLOWDOWN_BY_POWER) != 0, NULL);
}

bool nvidia_is_joining_fabric(const struct sample *nvml)
{
    int64_t state = sample_get(nvml, METRIC_FABRIC_STATE);

    return state == FABRIC_NOT_STARTED || state == FABRIC_IN_PROGRESS;
}

static void check_fabric(const struct sample *nvml, struct observations *seen)
{
    bool is_done = sample_get(nvml, METRIC_FABRIC_STATE) == FABRIC_DONE;
    int64_t status = sample_get(nvml, METRIC_FABRIC_STATUS),
            summary = sample_get(nvml, METRIC_FABRIC_SUMMARY);

    observe_state(seen, FINDING_FABRIC_NOT_READY, nvidia_is_joining_fabric(nvml), NULL);
    observe_state(seen, FINDING_FABRIC_FAILED, is_done && (status || summary == SUMMARY_UNHEALTHY),
                  status ? TEXT("NVML status %" PRId64, status) : "it is unhealthy");
    observe_state(seen, FINDING_FABRIC_LIMITED, is_done && summary == SUMMARY_LIMITED, NULL);
}

/*
 * Links that are down prove nothing by themselves: a card without its bridge has all of them down,
 * and many boards wire only some. So a GPU is held to what it had, and to what its like have.
 */
static void check_links(const struct sample *nvml, struct observations *seen)
{
    int64_t up = sample_get(nvml, METRIC_PEER_LINKS_UP), most = 0;

    if (up || sample_get(nvml, METRIC_FABRIC_STATE) == FABRIC_DONE)
        DEVICE_FOREACH (other, seen->devices)
            if (streq(sample_text(device_facts(other), METRIC_NAME),
                      sample_text(nvml, METRIC_NAME)))
                most = MAX(most, sample_get(device_facts(other), METRIC_PEER_LINKS_UP));

    if (sample_get(nvml, METRIC_MIG_ENABLED) || nvidia_is_joining_fabric(nvml))
        observe_state(seen, FINDING_PEER_LINK_DOWN, 0, NULL);
    else
        observe(seen, FINDING_PEER_LINK_DOWN, OBSERVED_SUPPLY, up, most, NULL);
}

void nvidia_check(const struct device *device, struct observations *seen)
{
    const struct sample *nvml = &device->vendor_source.latest;

    if (!streq(device->module, "nvidia"))
        return;
    if (!nvml->known[METRIC_HEALTH_ASKED]) {
        seen->lacks = "vendor_tools";
        return;
    }

    seen->began = source_sampled(&device->vendor_source, GROUP_COUNTERS);
    if (seen->is_live)
        observe(seen, FINDING_START_FAILED, OBSERVED_REFUTED, 0, 0, NULL);
    seen->uptime = sample_get(nvml, METRIC_ENERGY);
    check_memory(nvml, seen);
    observe_metric(seen, FINDING_PEER_RECOVERY_RATE, OBSERVED_RATE, nvml,
                   METRIC_PEER_LINK_RECOVERIES, LINK_RECOVERIES_A_MINUTE, NULL);
    observe_metric(seen, FINDING_PCIE_REPLAY_RATE, OBSERVED_RATE, nvml, METRIC_PCIE_REPLAYS,
                   USUAL_ERROR_LIMIT, NULL);
    observe_metric(seen, FINDING_PEER_ERROR_RATE, OBSERVED_RATE, nvml, METRIC_PEER_LINK_ERRORS,
                   LINK_ERRORS_A_MINUTE, NULL);
    if (nvml->known[METRIC_RECOVERY_ACTION])
        check_recovery(sample_get(nvml, METRIC_RECOVERY_ACTION), seen);
    if (nvml->known[METRIC_SLOWDOWN_REASONS])
        check_slowdown(sample_get(nvml, METRIC_SLOWDOWN_REASONS), seen);
    if (nvml->known[METRIC_FABRIC_STATE])
        check_fabric(nvml, seen);
    if (nvml->known[METRIC_PEER_LINKS_UP])
        check_links(nvml, seen);
}
