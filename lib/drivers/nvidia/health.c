#include "drivers/nvidia/health.h"

#include <inttypes.h>

#include "drivers/nvidia/log.h"

enum { SLOWDOWN = 0x8, SLOWDOWN_BY_HEAT = 0x40, SLOWDOWN_BY_POWER = 0x80 };
enum { FABRIC_NONE, FABRIC_NOT_STARTED, FABRIC_IN_PROGRESS, FABRIC_DONE };
enum { SUMMARY_UNHEALTHY = 2, SUMMARY_LIMITED = 3 };

/* DCGM's limits. The table of retired pages has no room for more. */
enum { MANY_ROWS = 512, MOST_PAGES = 63, LINK_ERRORS_A_MINUTE = 6000 };

static bool knows(const struct checkup *checkup, const char *key, int64_t *ret_value)
{
    *ret_value = doc_int(checkup->answer, key);
    return doc_get(checkup->answer, key);
}

/* A count of 0 alone proves nothing, since not every such Xid is counted. */
static bool memory_is_cleared(const struct checkup *checkup)
{
    int64_t errors, action;

    return checkup->answer_is_fresh && knows(checkup, "health_ecc_uncorrected", &errors) &&
           knows(checkup, "health_recovery", &action) && !errors && !action &&
           !doc_int(checkup->answer, "health_remap_pending");
}

static void check_memory(struct checkup *checkup)
{
    int64_t value, pages;

    if (memory_is_cleared(checkup))
        checkup_refute(checkup, FINDING_MEMORY_UNCORRECTED);
    else if (knows(checkup, "health_ecc_uncorrected", &value))
        checkup_total(checkup, FINDING_MEMORY_UNCORRECTED, value, "ECC");
    if (knows(checkup, "health_ecc_corrected", &value))
        checkup_rate(checkup, FINDING_MEMORY_ERROR_RATE, value, USUAL_ERROR_LIMIT);
    if (knows(checkup, "health_remap_pending", &value))
        checkup_state(checkup, FINDING_REMAP_PENDING, value > 0, NULL);
    if (knows(checkup, "health_rows_uncorrected", &value))
        checkup_state(checkup, FINDING_MEMORY_WORN, value >= MANY_ROWS ? value : 0,
                      TEXT("%" PRId64 " remapped rows", value));
    if (knows(checkup, "health_remap_failed", &value))
        checkup_state(checkup, FINDING_REMAP_FAILED, value > 0, "row remapping failed");
    else if (knows(checkup, "health_pages_retired", &pages))
        checkup_state(checkup, FINDING_REMAP_FAILED, pages >= MOST_PAGES,
                      TEXT("%" PRId64 " retired pages", pages));
}

static void check_recovery(struct checkup *checkup)
{
    static const enum finding demands[] = { FINDING_RESET_REQUIRED, FINDING_REBOOT_REQUIRED,
                                            FINDING_DRAIN_REQUIRED };
    int64_t action;

    if (!knows(checkup, "health_recovery", &action))
        return;
    /* Only the end of all demands shows that there has been a reset. */
    FOREACH (demand, demands)
        if (action == 0 || *demand == nvidia_recovery_finding(action))
            checkup_state(checkup, *demand, action != 0, NULL);
}

static void check_slowdown(struct checkup *checkup)
{
    int64_t reasons;

    if (!knows(checkup, "health_slowdown", &reasons))
        return;
    checkup_state(checkup, FINDING_SLOWDOWN, reasons == SLOWDOWN, NULL);
    checkup_state(checkup, FINDING_THERMAL_SLOWDOWN, (reasons & SLOWDOWN_BY_HEAT) != 0, NULL);
    checkup_state(checkup, FINDING_POWER_BRAKE, (reasons & SLOWDOWN_BY_POWER) != 0, NULL);
}

static void check_fabric(struct checkup *checkup)
{
    int64_t state, status = doc_int(checkup->answer, "health_fabric_status");
    int64_t summary = doc_int(checkup->answer, "health_fabric_summary");

    if (!knows(checkup, "health_fabric_state", &state))
        return;
    checkup_state(checkup, FINDING_FABRIC_NOT_READY,
                  state == FABRIC_NOT_STARTED || state == FABRIC_IN_PROGRESS, NULL);
    checkup_state(checkup, FINDING_FABRIC_FAILED,
                  state == FABRIC_DONE && (status || summary == SUMMARY_UNHEALTHY),
                  status ? TEXT("NVML status %" PRId64, status) : "it is unhealthy");
    checkup_state(checkup, FINDING_FABRIC_LIMITED,
                  state == FABRIC_DONE && summary == SUMMARY_LIMITED, NULL);
}

static int64_t most_links_of_its_model(const struct checkup *checkup)
{
    int64_t most = 0;

    DOC_FOREACH (other, checkup->answers)
        if (doc_is(other, "name", doc_string(checkup->answer, "name")))
            most = MAX(most, doc_int(other, "health_links_up"));
    return most;
}

/*
 * Links that are down prove nothing by themselves: a card without its bridge has all of them down,
 * and many boards wire only some. So a GPU is held to what it had, and to what its like have.
 */
static void check_links(struct checkup *checkup)
{
    int64_t fabric = doc_int(checkup->answer, "health_fabric_state"), up, errors;

    if (knows(checkup, "health_link_errors", &errors))
        checkup_rate(checkup, FINDING_PEER_ERROR_RATE, errors, LINK_ERRORS_A_MINUTE);
    if (!knows(checkup, "health_links_up", &up))
        return;
    if (doc_int(checkup->answer, "mig_enabled") || fabric == FABRIC_NOT_STARTED ||
        fabric == FABRIC_IN_PROGRESS)
        checkup_state(checkup, FINDING_PEER_LINK_DOWN, 0, NULL);
    else
        checkup_supply(checkup, FINDING_PEER_LINK_DOWN, up,
                       up || fabric == FABRIC_DONE ? most_links_of_its_model(checkup) : 0);
}

static void check(struct checkup *checkup)
{
    json_object *answer = checkup->answer;

    if (!doc_is(checkup->device, "driver", "nvidia"))
        return;
    /* After a failed run the record still has what NVML said before. */
    if (!doc_get(answer, "health_asked") ||
        (doc_get(answer, "complete") && !doc_bool(answer, "complete"))) {
        checkup_lacks(checkup, "vendor_tools");
        return;
    }
    if (checkup->answer_is_fresh)
        checkup_refute(checkup, FINDING_START_FAILED);
    check_memory(checkup);
    check_recovery(checkup);
    check_slowdown(checkup);
    check_fabric(checkup);
    check_links(checkup);
}

const struct care nvidia_care = {
    .check = check,
    .parse_log = nvidia_parse_log,
    .reset_command = "nvidia-smi --gpu-reset -i",
};
