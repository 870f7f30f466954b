#include "probe/health/checks.h"

#include "device/drivers.h"
#include "model/health.h"
#include "model/reasons.h"
#include "probe/health/pcie.h"
#include "probe/power.h"

#define EDAC_FOLDER "/sys/devices/system/edac/mc"
#define CHECK_BUDGET_USEC (5 * USEC_PER_SEC)

static void check_host_memory(struct checkup *checkup)
{
    cleanup(strv_clear) struct strv names = root_list_numbered(checkup->root, EDAC_FOLDER, "mc");
    char where[64] = "";
    int64_t total = -1, count;

    STRV_FOREACH (name, &names) {
        if (root_read_int(checkup->root, TEXT(EDAC_FOLDER "/%s/ue_count", name), &count) < 0)
            continue;
        total = MAX(total, 0) + MIN(MAX(count, 0), UINT32_MAX);
        if (count > 0)
            text_append(where, sizeof where, " and ", name);
    }
    if (total >= 0)
        checkup_total(checkup, FINDING_HOST_MEMORY, total, TEXT("EDAC %s", where));
}

/* SMBIOS's types for portables, laptops, notebooks, tablets, convertibles and detachables. */
static bool is_portable(struct root *root)
{
    char type[8];

    return ROOT_READ_LINE(root, "/sys/class/dmi/id/chassis_type", type) == 0 &&
           text_has_word("8 9 10 14 30 31 32", type);
}

/* Not what somebody chose, such as a blacklist or a driver that was removed. */
static bool driver_is_broken(json_object *device, enum cause cause)
{
    switch (cause) {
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
        if (reason_is(device, REASON_NO_DRIVER))
            return true;
        break;
    default:
        break;
    }
    return reason_is(device, REASON_PROBE_FAILED) || reason_is(device, REASON_FIRMWARE_MISSING);
}

static void check_verdict(struct checkup *checkup)
{
    json_object *device = checkup->device;
    const char *code = doc_string(device, "cause");
    enum cause cause = cause_parse(code);

    checkup_state(checkup, FINDING_NOT_RESPONDING, reason_is(device, REASON_NOT_RESPONDING), code);
    checkup_state(checkup, FINDING_DRIVER_MISMATCH, reason_is(device, REASON_VERSION_MISMATCH),
                  NULL);
    checkup_state(checkup, FINDING_DRIVER_FAILED, driver_is_broken(device, cause),
                  *code ? code : doc_string(device, "reason_code"));
    checkup_state(checkup, FINDING_RECOVERY_MODE, cause == CAUSE_RECOVERY_MODE, NULL);
    checkup_state(checkup, FINDING_NO_FABRIC_MANAGER, cause == CAUSE_FABRIC_MANAGER_STOPPED, NULL);
}

/* Differs from one binding of a driver to the next, and is 0 between them. */
static int64_t read_binding(struct checkup *checkup)
{
    if (!doc_get(checkup->device, "driver") && !doc_bool(checkup->device, "usable"))
        return 0;
    if (!checkup->folder[0])
        return 1;
    return (int64_t)(root_identity(checkup->root, CHECKUP_FILE(checkup, "driver")) % INT32_MAX) + 1;
}

static void note_stirring(struct checkup *checkup, json_object *last)
{
    int64_t now = (int64_t)now_usec(CLOCK_MONOTONIC), then = doc_int(last, "stirred_usec");

    checkup->may_stir =
        !then || now - then >= (int64_t)power_rest_usec(checkup->root, checkup->folder);
    checkup_keep(checkup,
                 doc_set_int(checkup->result, "stirred_usec", checkup->may_stir ? now : then));
}

static void check_hardware(struct probe *probe, struct checkup *checkup, json_object *last,
                           bool portable)
{
    static const struct care no_care = { 0 };
    const struct driver *driver = drivers_find(checkup->device);
    const struct care *care = driver->care ?: &no_care;
    const char *bus_id = doc_string(checkup->device, "bus_id");

    /* Asked again, since it may have dozed off while the scan was busy with other devices. */
    if (checkup->folder[0] && power_state(checkup->root, checkup->folder) == POWER_ASLEEP)
        return;
    if (checkup->folder[0] && care->is_busy)
        note_stirring(checkup, last);
    if (checkup->folder[0] && *bus_id)
        pcie_check(checkup, care, portable);
    if (!care->check || reason_is(checkup->device, REASON_NOT_RESPONDING))
        return;

    checkup->answers = driver->tool ? doc_get(probe->answers, driver->tool->topic) : NULL;
    checkup->answer = doc_find(checkup->answers, "bus_id", bus_id);
    checkup->answer_is_fresh = root_is_live(probe->root) && !probe->trust_answers;
    care->check(checkup);
}

static void check_device(struct probe *probe, struct checkup *checkup, json_object *last,
                         bool portable)
{
    if (!drivers_locate(checkup->root, checkup->device, checkup->folder))
        checkup->folder[0] = '\0';

    int64_t binding = read_binding(checkup);
    checkup_keep(checkup, doc_set_int(checkup->result, "binding", binding));
    check_verdict(checkup);
    if (checkup->folder[0])
        pcie_note_root_port(checkup);

    /* What is wrong with a device that is not ours to use is no reason to distrust the machine. */
    if (reason_is(checkup->device, REASON_PASSTHROUGH) ||
        (!binding && !reason_is(checkup->device, REASON_NOT_RESPONDING)))
        checkup_keep(checkup, doc_set_bool(checkup->result, "unused", true));
    else if (probe_begin_step(probe, TEXT("%s/health", doc_string(checkup->device, "id")),
                              CHECK_BUDGET_USEC))
        check_hardware(probe, checkup, last, portable);
    else
        checkup_lacks(checkup, "counters");
}

int checks_run(struct probe *probe, json_object *profile, json_object *last, struct error *error,
               json_object **ret_evidence)
{
    cleanup(doc_freep) json_object *evidence = json_object_new_object();
    json_object *subjects = json_object_new_object(), *devices = doc_get(profile, "accelerators");
    struct checkup machine = { probe->root, profile, .result = json_object_new_object() };
    bool portable = doc_length(devices) && is_portable(probe->root);

    int r = doc_set(subjects, HEALTH_MACHINE, machine.result);
    keep_error(&r, doc_set(evidence, "subjects", subjects));
    keep_error(&r, doc_set_int(evidence, "began_usec", (int64_t)now_usec(CLOCK_REALTIME)));
    if (keep_error(&r, doc_set_bool(evidence, "portable", portable)) < 0)
        return r;

    check_host_memory(&machine);
    DOC_FOREACH (device, devices) {
        const char *id = doc_string(device, "id");
        struct checkup checkup = { probe->root, profile, device,
                                   .result = json_object_new_object() };

        if ((r = doc_set(subjects, id, checkup.result)) < 0)
            return r;
        check_device(probe, &checkup, doc_get(doc_get(last, "subjects"), id), portable);
    }
    probe_begin_step(probe, "", probe_budget_usec(probe));
    if ((r = root_take_refusal(probe->root, error)) < 0)
        return r;
    *ret_evidence = steal(evidence);
    return 0;
}
