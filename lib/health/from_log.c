#include "health/from_log.h"

#include "device/pcie.h"
#include "health/checks.h"

/* For LOG_EVENT_IF_REPEATED: so many lines over so long, with no long pause between two. */
enum { REPEATS = 10, REPEAT_SPAN_USEC = 20 * USEC_PER_SEC, REPEAT_PAUSE_USEC = 60 * USEC_PER_SEC };

static bool is_of_module(const struct device *device, const struct log_entry *entry)
{
    const char *modules = device->driver->modules ?: "";

    if (entry->modules)
        return streq(modules, entry->modules) || text_has_word(entry->modules, device->module) ||
               (!device->binding && text_has_word(modules, entry->modules));
    return device->binding ? streq(device->module, entry->parsed.module)
                           : text_has_word(modules, entry->parsed.module);
}

static bool is_about(const struct health_state *state, const struct log_entry *entry,
                     const struct device_health *health)
{
    const struct device *device = health->present ? devices_find(state->devices, health->id) : NULL;
    const struct log_message *parsed = &entry->parsed;

    if (!device || !device->driver)
        return false;
    if (device->is_nic &&
        (!parsed->bus_id[0] || (parsed->finding && parsed->finding != FINDING_PCIE_FATAL)))
        return false;
    if (parsed->event == LOG_EVENT_SUSPEND_ENTRY || parsed->event == LOG_EVENT_SUSPEND_EXIT)
        return true;
    if (!parsed->bus_id[0])
        return is_of_module(device, entry);
    if (entry->modules || parsed->module[0] || parsed->finding == FINDING_RESUME_FAILED)
        return streq(health->bus_id, parsed->bus_id) ||
               streq(basename(device->path), parsed->bus_id);

    /* AER also speaks of the bridges above a device, and of devices that a guest has. */
    for (size_t hop = pcie_error_hops(device); hop-- > 1;)
        if (streq(basename(PCI_HOP(&device->pci_path, hop)), parsed->bus_id))
            return !checks_skip(device);
    return !checks_skip(device) && streq(health->bus_id, parsed->bus_id);
}

static size_t count_open(const struct device_health *health)
{
    size_t count = 0;

    TRACKED_FOREACH (tracked, health)
        count += tracked->count > 0;
    return count;
}

static void take_recovery(struct device_health *health, const struct log_message *parsed,
                          int64_t wall_usec)
{
    struct tracked_finding *wedged = device_health_find(health, FINDING_WEDGED);

    health->first_error[0] = '\0';
    if (parsed->event == LOG_EVENT_STARTED && wedged && wedged->awaits_start)
        wedged->awaits_start = false;
    else
        device_health_log_says_reset(health, wall_usec);
}

static void take_event(struct device_health *health, const struct log_message *parsed,
                       int64_t wall_usec)
{
    struct tracked_finding *fatal = device_health_find(health, FINDING_PCIE_FATAL);

    if (parsed->recovered)
        take_recovery(health, parsed, wall_usec);

    /* A fixed card that fell off the bus is no sounder for having been found again. */
    if (parsed->arrived && !health->fixed)
        device_health_was_replugged(health);

    if (parsed->event == LOG_EVENT_SUSPEND_ENTRY || parsed->event == LOG_EVENT_RESUMED)
        device_health_note_sleep(health);
    if (parsed->event == LOG_EVENT_SUSPEND_EXIT || parsed->event == LOG_EVENT_RESUMED)
        device_health_note_resume(health);
    if (parsed->event == LOG_EVENT_LINK_DOWN && fatal && fatal->count > fatal->total &&
        !--fatal->count)
        device_health_close(health, FINDING_PCIE_FATAL);
}

static bool keeps_coming(struct tracked_finding *tracked, int64_t usec)
{
    if (!tracked->mark || usec - tracked->line_usec > REPEAT_PAUSE_USEC) {
        tracked->mark = 0;
        tracked->mark_usec = usec;
    }
    tracked->line_usec = usec;
    return ++tracked->mark >= REPEATS && usec - tracked->mark_usec >= REPEAT_SPAN_USEC;
}

static int take_finding(struct device_health *health, const struct log_entry *entry,
                        int64_t wall_usec)
{
    const struct log_message *parsed = &entry->parsed;
    struct tracked_finding *tracked = device_health_track(health, parsed->finding);

    if (!tracked)
        return -ENOMEM;
    if ((parsed->total && parsed->total <= MAX(tracked->logged_total, tracked->total)) ||
        (parsed->event == LOG_EVENT_IF_REPEATED && !keeps_coming(tracked, entry->record.usec)))
        return 0;

    tracked->logged_total = parsed->total ?: tracked->logged_total;
    tracked->awaits_start = parsed->event == LOG_EVENT_BEFORE_START;
    tracked->has_slept = false;
    health->last_xid = parsed->xid ?: health->last_xid;
    return device_health_raise(health, parsed->finding, parsed->detail, wall_usec);
}

/* An NPU that does not start is no fault: many machines have one that nobody has set up. */
static void fit_to_device(struct health_state *state, struct device_health *health,
                          struct log_message *parsed)
{
    const struct device *device = devices_find(state->devices, health->id);
    struct log_message *nameless = &state->nameless_error;

    if (!health->first_error[0] &&
        (parsed->event == LOG_EVENT_ERROR || parsed->finding == FINDING_PROBE_FAILED))
        TEXT_COPY(health->first_error,
                  nameless->event && text_has_word(device->driver->modules ?: "", nameless->module)
                      ? nameless->detail
                      : parsed->detail);
    if (parsed->finding != FINDING_PROBE_FAILED)
        return;

    TEXT_COPY(parsed->detail, health->first_error);
    if (checks_probe_is_moot(device))
        parsed->finding = FINDING_NONE;
    else if (streq(device->kind, "npu"))
        parsed->finding = FINDING_PROBE_NOTICE;
}

static int take_entry(struct health_state *state, struct device_health *health,
                      struct log_entry entry, int64_t wall_usec)
{
    size_t before = count_open(health);

    if (health != &state->machine)
        fit_to_device(state, health, &entry.parsed);
    take_event(health, &entry.parsed, wall_usec);

    size_t between = count_open(health);
    int r = entry.parsed.finding ? take_finding(health, &entry, wall_usec) : 0;
    return r ?: between != before || count_open(health) != between;
}

int health_state_add_log(struct health_state *state, const struct log_entry *entry,
                         int64_t wall_usec)
{
    const struct log_message *parsed = &entry->parsed;
    size_t candidates = 0;
    int changed = 0;

    state->log_mark = (struct log_mark){ true, entry->record.seq, entry->record.usec };
    if (parsed->event == LOG_EVENT_ERROR && !parsed->bus_id[0]) {
        state->nameless_error = state->nameless_error.event ? state->nameless_error : *parsed;
        return 0;
    }

    /* A line that names no device is about its driver's only one, or else nobody knows which. */
    if (!parsed->bus_id[0] && parsed->finding && !parsed->of_machine)
        INVENTORY_FOREACH (health, &state->inventory)
            candidates += is_about(state, entry, health);

    /* The cores' own lines about a resume or a probe follow, and those do name it. */
    if (candidates > 1 &&
        (parsed->finding == FINDING_RESUME_FAILED || parsed->finding == FINDING_PROBE_FAILED))
        return 0;
    if (parsed->of_machine || candidates > 1)
        return take_entry(state, &state->machine, *entry, wall_usec);

    INVENTORY_FOREACH (health, &state->inventory) {
        int r = is_about(state, entry, health) ? take_entry(state, health, *entry, wall_usec) : 0;
        if (r < 0)
            return r;
        changed = changed || r;
    }
    if (parsed->finding == FINDING_PROBE_FAILED || parsed->event == LOG_EVENT_STARTED)
        state->nameless_error.event = LOG_EVENT_NONE;
    return changed;
}
