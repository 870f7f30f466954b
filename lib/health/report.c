#include "health/report.h"

#include "health/observe.h"
#include "model/classify.h"
#include "model/condition.h"
#include "model/health.h"

/* With no pipe in it, since Nagios takes what follows a bar for figures. */
static const char *reset_hint(const struct device *device, char buffer[TEXT_SIZE])
{
    const char *bus_id = device ? device->bus_id : "", *driver = device ? device->module : "";

    if (!*bus_id || !*driver)
        return "Reboot.";
    return text_format(
        buffer, TEXT_SIZE, "Reboot, or stop all that uses it and run: %s",
        device->driver->reset_command
            ? TEXT("sudo hwprobectl inhibit -- %s %s", device->driver->reset_command, bus_id)
            : TEXT("sudo tee /sys/bus/pci/drivers/%s/{unbind,bind} <<<%s", driver, bus_id));
}

static const char *service_hint(enum finding finding)
{
    switch (finding) {
    case FINDING_MISSING:
        return "Check its seating and power.";
    case FINDING_LINK_NARROW:
    case FINDING_PCIE_ERROR_RATE:
    case FINDING_PCIE_REPLAY_RATE:
        return "Reseat the card, and check its riser and the slot's settings.";
    case FINDING_PORT_DOWN:
    case FINDING_PORT_SLOW:
    case FINDING_PORT_FLAPPING:
    case FINDING_PORT_ERROR_RATE:
        return "Check its cable, its optics and the switch's port. A port that stays in the state "
               "init needs a "
               "subnet manager.";
    case FINDING_SLOWDOWN:
    case FINDING_THERMAL_SLOWDOWN:
    case FINDING_POWER_BRAKE:
    case FINDING_POWER_CABLE:
        return "Check its cooling, its power cables and the power supplies.";
    case FINDING_FABRIC_NOT_READY:
    case FINDING_NO_FABRIC_MANAGER:
        return "Check that the fabric's manager runs, and matches the driver's version.";
    case FINDING_OPEN_FAILED:
        return "Turn the IOMMU on in the firmware's setup, take options that bypass it off the "
               "kernel command line, and reboot.";
    case FINDING_PROBE_FAILED:
    case FINDING_PROBE_NOTICE:
        return "Fix the error that the driver gave; a reboot alone seldom helps. For details, run: "
               "journalctl -k";
    case FINDING_DRIVER_FAILED:
    case FINDING_RECOVERY_MODE:
        return "To see why, run: hwprobectl accelerators.";
    case FINDING_EXPECTATION_UNMET:
        return "Restore what is lacking, or change Expect in hwprobe.conf.";
    default:
        return "Have the hardware inspected.";
    }
}

static const char *hint(enum finding finding, const char *id, const struct device *device,
                        char buffer[TEXT_SIZE])
{
    const struct finding_row *row = &findings[finding];
    bool waits = row->clears == CLEARS_PERSON || (row->flags & FINDING_ACCEPTABLE);

    if (row->action == ACTION_NONE)
        return NULL;
    if (row->action == ACTION_RESTART_JOB)
        return "Run the job again if it failed. The device needs nothing.";
    if (row->action == ACTION_RESET)
        return reset_hint(device, buffer);
    if (row->action == ACTION_REBOOT)
        return "Reboot.";
    if (!waits)
        return service_hint(finding);
    return text_format(buffer, TEXT_SIZE, "%s %s: sudo hwprobectl acknowledge %s",
                       service_hint(finding),
                       finding == FINDING_MISSING     ? "If it was taken out on purpose"
                       : row->clears == CLEARS_PERSON ? "Afterwards"
                                                      : "To accept it as it is",
                       id);
}

/* What the diagnosis says, where it has found why the driver does not start. No reboot alone mends
 * that. */
static const char *known_cure(enum finding finding, const struct device *device,
                              json_object *record)
{
    const char *reason = doc_string(record, "reason");
    bool is_about_start = finding == FINDING_START_FAILED || finding == FINDING_NOT_RESPONDING ||
                          finding == FINDING_PROBE_FAILED || finding == FINDING_PROBE_NOTICE ||
                          finding == FINDING_DRIVER_FAILED;

    return is_about_start && device && cause_is_in_setup(device->cause) && *reason &&
                   !strchr(reason, '|')
               ? reason
               : NULL;
}

static int add_finding(json_object *record, const struct tracked_finding *tracked,
                       const struct device_health *health, const struct device *device)
{
    const char *id = health->id[0] ? health->id : HEALTH_MACHINE;
    const struct finding_row *row = &findings[tracked->finding];
    json_object *finding = json_object_new_object();
    bool is_open = tracked->count, may_worsen = !is_open && row->severity != SEVERITY_INFO;
    const char *cure = known_cure(tracked->finding, device, record);
    char buffer[TEXT_SIZE];
    int r = 0;

    keep_error(&r, doc_set_string(finding, "code", row->code));
    keep_error(&r, doc_set_string(finding, "severity",
                                  severity_name(is_open ? row->severity : SEVERITY_INFO)));
    keep_error(&r, doc_set_string(finding, "subject", id));
    keep_error(&r, doc_set_string(finding, "message",
                                  TEXT("%s%s.%s", row->meaning,
                                       tracked->detail[0] ? TEXT(" (%s)", tracked->detail) : "",
                                       may_worsen ? " That is a fault only if it lasts." : "")));
    keep_error(&r, doc_set_string(finding, "action",
                                  action_name(!is_open ? ACTION_NONE
                                              : cure   ? ACTION_SERVICE
                                                       : row->action)));
    keep_error(&r, doc_set_int(finding, "since_usec", tracked->since_usec));
    keep_error(&r, doc_set_int(finding, "count", MAX(tracked->count, 1)));
    if (is_open)
        keep_error(&r, doc_set_known_string(finding, "hint",
                                            cure ?: hint(tracked->finding, id, device, buffer)));
    keep_error(&r, doc_set_known_string(finding, "uuid", health->uuid));
    keep_error(&r, doc_set_known_string(finding, "serial", health->serial));
    keep_error(&r, doc_set_known_string(finding, "slot", health->slot));
    return keep_error(&r, doc_append_to(record, "findings", finding));
}

/* In the table's order, so that the same findings always make the same document. */
static int add_findings(const struct health_state *state, json_object *record,
                        const struct device_health *health, const struct device *device)
{
    int r = 0;

    for (enum finding finding = FINDING_COUNT - 1; finding > FINDING_NONE; finding--) {
        const struct tracked_finding *tracked = device_health_find(health, finding);

        if (tracked && (tracked->count || (state->is_one_scan && tracked->debounce_usec)))
            keep_error(&r, add_finding(record, tracked, health, device));
    }
    return r;
}

static int begin(json_object *record)
{
    json_object_object_del(record, "findings");
    return doc_set_string(record, "health", health_name(HEALTH_OK));
}

/* It has not answered, and has not been given up. */
static bool is_silent(const struct device *device)
{
    return device_status(device) == STATUS_TIMEOUT || device_status(device) == STATUS_ERROR;
}

static int report_records(const struct health_state *state, json_object *profile,
                          json_object *records)
{
    bool is_override = profile_is_override(profile);
    int r = 0;

    DOC_FOREACH (record, records) {
        const struct device_health *health =
            is_override ? NULL : inventory_find(&state->inventory, record_id(record));
        const struct device *device = health ? devices_find(state->devices, health->id) : NULL;

        if (health) {
            json_object_object_del(record, "silent");
            if (device && is_silent(device))
                keep_error(&r, doc_set_bool(record, "silent", true));
            keep_error(&r, begin(record) ?: add_findings(state, record, health, device));
        }
        keep_error(&r, health_settle(record));
    }
    return r;
}

int report_devices(const struct health_state *state, json_object *profile)
{
    return report_records(state, profile, profile_devices(profile))
               ?: report_records(state, profile, profile_nics(profile));
}

static int judge_expectations(struct health_state *state, const struct config *config,
                              json_object *profile, struct moment now)
{
    char unmet[TEXT_SIZE] = "";

    STRV_FOREACH (condition, &config->expectations) {
        struct error why = { "" };
        int r = condition_check(condition, profile, &why);

        if (r == -ENOMEM)
            return r;
        if (r <= 0)
            text_append(unmet, sizeof unmet, "; ", error_text(&why, -EINVAL));
    }
    struct observation seen = { OBSERVED_STATE, !!*unmet, .began = now };
    TEXT_COPY(seen.detail, unmet);
    return observe_one(&state->machine, FINDING_EXPECTATION_UNMET, &seen, now.wall_usec);
}

/* A device that worked in an earlier boot, and whose driver may yet come. */
static bool awaits_driver(const struct health_state *state)
{
    INVENTORY_FOREACH (health, &state->inventory) {
        const struct tracked_finding *tracked = device_health_find(health, FINDING_DRIVER_FAILED);

        if (health->present && tracked && tracked->debounce_usec)
            return true;
    }
    return false;
}

static int list_unchecked(const struct health_state *state, const struct config *config,
                          json_object *profile)
{
    cleanup(strv_clear) struct strv words = { 0 };
    int r = 0;

    if (state->has_pci_device && state->log_reach != LOG_READ)
        r = strv_add(&words, state->log_reach == LOG_UNREAD ? "kernel_log" : "early_kernel_log");
    if (!state->remembers)
        keep_error(&r, strv_add(&words, "history"));
    keep_error(&r, strv_add_words(&words, TEXT("%s %s %s %s %s %s", state->lacks,
                                               state->is_inhibited ? "inhibited" : "",
                                               state->was_lost || state->is_unsaved ? "state" : "",
                                               state->log_has_gap ? "lost_kernel_log" : "",
                                               config->lacks_expectations ? "expectations" : "",
                                               awaits_driver(state) ? "driver" : "")));
    DEVICE_FOREACH (device, state->devices)
        if (is_silent(device))
            keep_error(&r, strv_add(&words, "no_answer"));
    strv_sort_unique(&words);
    json_object_object_del(profile, "unchecked");
    return r || !words.count ? r : doc_set(profile, "unchecked", doc_new_strings(&words));
}

/* A saved profile's health is as it was saved. Only the expectations are this machine's own. */
static int report_override(const struct health_state *state, json_object *profile)
{
    const struct tracked_finding *unmet =
        device_health_find(&state->machine, FINDING_EXPECTATION_UNMET);
    int r = 0;

    if (unmet && unmet->count &&
        !doc_find(doc_get(profile, "findings"), "code", findings[unmet->finding].code))
        r = add_finding(profile, unmet, &state->machine, NULL);
    return r ?: health_settle(profile);
}

int report_machine(struct health_state *state, const struct config *config, json_object *profile,
                   struct moment now)
{
    int r = judge_expectations(state, config, profile, now);

    if (r < 0 || profile_is_override(profile))
        return r ?: report_override(state, profile);

    r = begin(profile) ?: add_findings(state, profile, &state->machine, NULL);
    INVENTORY_FOREACH (health, &state->inventory) {
        const struct tracked_finding *missing = device_health_find(health, FINDING_MISSING);

        /* A NIC that has lost its RDMA device is there, and has no record. */
        if (health->present && device_health_is_nic(health) &&
            !doc_find(profile_nics(profile), "id", health->id))
            keep_error(
                &r, add_findings(state, profile, health, devices_find(state->devices, health->id)));
        /* After a renumbering two can have had one address, and an export must not repeat it. */
        if (missing && missing->count &&
            !doc_find(doc_get(profile, "findings"), "subject", health->id))
            keep_error(&r, add_finding(profile, missing, health, NULL));
    }
    return r ?: list_unchecked(state, config, profile) ?: health_settle(profile);
}

int report_expectations(const struct config *config, json_object *profile, struct moment now)
{
    cleanup(health_state_clear) struct health_state state = { &(struct devices){ 0 } };

    return judge_expectations(&state, config, profile, now) ?: report_override(&state, profile);
}

static int add_faults(const struct health_state *state, json_object *record,
                      const struct device_health *health)
{
    const struct device *device = health->present ? devices_find(state->devices, health->id) : NULL;
    int r = 0;

    TRACKED_FOREACH (tracked, health)
        if (tracked->count && findings[tracked->finding].severity > SEVERITY_INFO)
            keep_error(&r, add_finding(record, tracked, health, device));
    return r;
}

json_object *report_faults(const struct health_state *state)
{
    cleanup(doc_freep) json_object *record = json_object_new_object();
    int r = doc_set(record, "findings", json_object_new_array())
                ?: add_faults(state, record, &state->machine);

    INVENTORY_FOREACH (health, &state->inventory)
        r = r ?: add_faults(state, record, health);
    return r < 0 ? NULL : json_object_get(doc_get(record, "findings"));
}
