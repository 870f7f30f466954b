#include "health/health_state.h"

#include "health/checks.h"
#include "health/observe.h"
#include "health/port_health.h"
#include "host/identity.h"
#include "model/config_devices.h"
#include "model/health.h"

static void forget_log(struct health_state *state)
{
    state->log_mark = (struct log_mark){ 0 };
    state->log_was_whole = state->log_next_seq = state->log_has_gap = 0;
}

void health_state_clear(struct health_state *state)
{
    device_health_clear(&state->machine);
    inventory_clear(&state->inventory);
    forget_log(state);
    doc_replace(&state->identity, NULL);
}

static int take_identity(struct health_state *state, json_object *identity, int64_t now)
{
    cleanup(doc_freep) json_object *copy = doc_copy(identity);

    if (!copy)
        return -ENOMEM;
    if (identity_is_other_machine(state->identity, identity)) {
        health_state_clear(state);
        state->is_new_machine = true;
    } else if (identity_is_other_boot(state->identity, identity)) {
        forget_log(state);
        state->is_new_boot = true;
        device_health_was_rebooted(&state->machine, now);
        INVENTORY_FOREACH (health, &state->inventory)
            device_health_was_rebooted(health, now);
    }

    int r = identity_carry_over(copy, state->identity);
    doc_replace(&state->identity, steal(copy));
    return r;
}

static int update_device(struct health_state *state, struct device_health *health,
                         const struct host_health *host, int64_t now)
{
    const struct device *device = devices_find(state->devices, health->id);
    struct observations seen = { state->devices, host->is_live, host->began };

    /* A laptop's owner switches its second GPU off and on, and so does Windows under WSL. */
    if (device->in_portable || !host->is_linux)
        health->fixed = false;
    /* All that counts of a NIC is in sysfs too. */
    state->log_matters |=
        host->is_linux && !device->is_nic && (device->bus_id[0] || device->path[0]);
    state->has_pci_device |= host->is_linux && !device->is_nic && device->bus_id[0];

    checks_run(device, &seen);
    if (device->is_nic)
        port_health_check(health, device, &seen);
    if (seen.lacks && !text_has_word(state->lacks, seen.lacks))
        text_append(state->lacks, sizeof state->lacks, " ", seen.lacks);
    if (device->pm.suspended)
        device_health_note_sleep(health);
    else if (device->pm.is_known)
        device_health_note_resume(health);
    device_health_age(health, now);
    observe_binding(health, device->binding, host->began, now);
    return observe_all(health, &seen, checks_skip(device), now);
}

static int update_machine(struct device_health *health, const struct host_health *host, int64_t now)
{
    struct observations seen = { .began = host->began };

    if (host->memory_errors >= 0)
        observe(&seen, FINDING_HOST_MEMORY, OBSERVED_TOTAL, host->memory_errors, 0,
                TEXT("EDAC %s", host->memory_controllers));
    device_health_age(health, now);
    return observe_all(health, &seen, false, now);
}

static int take_absence(struct device_health *health, int64_t now)
{
    const struct tracked_finding *tracked = device_health_find(health, FINDING_MISSING);

    if (health->is_ignored)
        device_health_close(health, FINDING_MISSING);
    if (health->is_ignored || (tracked && tracked->count))
        return 0;
    return device_health_raise(health, FINDING_MISSING, health->name, now);
}

int health_state_update(struct health_state *state, const struct host_health *host,
                        const struct config *config, int64_t now)
{
    int r = host->identity ? take_identity(state, host->identity, now) : 0;

    state->log_matters = state->has_pci_device = false;
    state->lacks[0] = '\0';
    if (keep_error(
            &r, inventory_update(&state->inventory, state->devices, config, state->remembers)) < 0)
        return r;

    r = update_machine(&state->machine, host, now);
    INVENTORY_FOREACH (health, &state->inventory)
        keep_error(&r, health->present ? update_device(state, health, host, now)
                                       : take_absence(health, now));
    return r;
}

void health_state_caught_up(struct health_state *state, bool from_boot)
{
    state->log_was_whole = state->log_was_whole || from_boot;
    state->log_reach = state->log_was_whole ? LOG_READ : LOG_READ_IN_PART;
}

int health_state_acknowledge(struct health_state *state, const char *id)
{
    bool all = streq(id, "all"), known = all || streq(id, HEALTH_MACHINE);
    int cleared = known ? device_health_acknowledge(&state->machine) : 0;

    if (known)
        state->was_lost = state->log_has_gap = false;

    for (size_t i = state->inventory.count; i-- > 0;) {
        struct device_health *health = &state->inventory.items[i];

        if (!all && !device_name_is(id, health->id) && !device_name_is(id, health->bus_id) &&
            !device_name_is(id, health->uuid) && !device_name_is(id, health->serial) &&
            !(device_health_is_nic(health) && streq(id, health->name)))
            continue;
        known = true;
        cleared += health->present ? device_health_acknowledge(health) : 1;
        if (!health->present)
            inventory_remove(&state->inventory, health);
    }
    return known ? cleared : -ENOENT;
}

int64_t health_state_next_debounce(const struct health_state *state, int64_t after)
{
    int64_t next = 0;

    INVENTORY_FOREACH (health, &state->inventory)
        TRACKED_FOREACH (tracked, health)
            if (health->present && tracked->debounce_usec > after &&
                (!next || tracked->debounce_usec < next))
                next = tracked->debounce_usec;
    return next;
}
