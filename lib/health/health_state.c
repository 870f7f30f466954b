#include "health/health_state.h"

#include "device/drivers.h"
#include "health/identity.h"
#include "health/observe.h"
#include "model/health.h"

static void forget_log(struct health_state *state)
{
    state->log_mark = (struct log_mark){ 0 };
    state->log_was_whole = false;
}

void health_state_clear(struct health_state *state)
{
    device_health_clear(&state->machine);
    inventory_clear(&state->inventory);
    forget_log(state);
    doc_replace(&state->identity, NULL);
    doc_replace(&state->devices, NULL);
    doc_replace(&state->evidence, NULL);
}

static int take_identity(struct health_state *state, json_object *identity, struct moment now)
{
    cleanup(doc_freep) json_object *copy = doc_copy(identity);

    if (!copy)
        return -ENOMEM;
    if (identity_is_other_machine(state->identity, identity)) {
        health_state_clear(state);
    } else if (identity_is_other_boot(state->identity, identity)) {
        forget_log(state);
        device_health_was_rebooted(&state->machine, now.wall_usec);
        INVENTORY_FOREACH (health, &state->inventory)
            device_health_was_rebooted(health, now.wall_usec);
    }

    int r = identity_carry_over(copy, state->identity);
    doc_replace(&state->identity, steal(copy));
    return r;
}

static int update_device(struct device_health *health, const char *id, json_object *evidence,
                         struct moment now)
{
    device_health_age(health, now.wall_usec);
    return sightings_take(health, doc_get(doc_get(evidence, "subjects"), id),
                          doc_int(evidence, "began_usec"), now);
}

static int take_absence(struct device_health *health, struct moment now)
{
    const struct tracked_finding *tracked = device_health_find(health, FINDING_MISSING);

    if (tracked && tracked->count)
        return 0;
    return device_health_raise(health, FINDING_MISSING, health->name, now.wall_usec);
}

int health_state_update(struct health_state *state, json_object *profile, json_object *evidence,
                        const struct config *config, struct moment now)
{
    json_object *identity = doc_get(evidence, "identity");
    int r = identity ? take_identity(state, identity, now) : 0;

    doc_replace(&state->devices, json_object_get(doc_get(profile, "accelerators")));
    doc_replace(&state->evidence, json_object_get(evidence));
    keep_error(&r, inventory_update(&state->inventory, state->devices,
                                    doc_get(evidence, "subjects"), config, state->remembers));
    keep_error(&r, update_device(&state->machine, HEALTH_MACHINE, evidence, now));
    INVENTORY_FOREACH (health, &state->inventory) {
        /* A laptop's owner switches its second GPU off and on, and so does Windows under WSL. */
        if (doc_bool(evidence, "portable") || !doc_is(profile, "host_os", "linux"))
            health->fixed = false;
        keep_error(&r, health->present ? update_device(health, health->id, evidence, now)
                                       : take_absence(health, now));
    }
    return r;
}

static json_object *result_of(const struct health_state *state, const struct device_health *health)
{
    return doc_get(doc_get(state->evidence, "subjects"), health->id);
}

static bool is_about(const struct health_state *state, const struct log_entry *entry,
                     const struct device_health *health)
{
    const char *bus_id = entry->parsed.bus_id;

    if (!health->present)
        return false;
    if (!*bus_id)
        return drivers_find(doc_find(state->devices, "id", health->id))->care == entry->care;
    if (entry->care)
        return streq(health->bus_id, bus_id);
    /* The PCI core also speaks of devices that a guest has. */
    return !doc_bool(result_of(state, health), "unused") &&
           (streq(health->bus_id, bus_id) || doc_lists(result_of(state, health), "ports", bus_id));
}

static size_t count_open(const struct device_health *health)
{
    size_t count = 0;

    TRACKED_FOREACH (tracked, health)
        count += tracked->count > 0;
    return count;
}

static int take_message(struct device_health *health, const struct log_message *parsed,
                        int64_t wall_usec)
{
    size_t before = count_open(health);

    if (parsed->recovered)
        device_health_log_says_reset(health, wall_usec);
    /* A fixed card that fell off the bus is no sounder for having been found again. */
    if (parsed->arrived && !health->fixed)
        device_health_was_replugged(health);

    size_t between = count_open(health);
    if (!parsed->finding)
        return between != before;

    struct tracked_finding *tracked = device_health_track(health, parsed->finding);
    if (!tracked)
        return -ENOMEM;
    if (parsed->total && parsed->total <= MAX(tracked->logged_total, tracked->total))
        return between != before;
    tracked->logged_total = parsed->total ?: tracked->logged_total;
    return device_health_raise(health, parsed->finding, parsed->detail, wall_usec)
               ?: between != before || count_open(health) != between;
}

int health_state_add_log(struct health_state *state, const struct log_entry *entry,
                         int64_t wall_usec)
{
    const struct log_message *parsed = &entry->parsed;
    size_t candidates = 0;
    int changed = 0;

    state->log_mark = (struct log_mark){ true, entry->record.seq, entry->record.usec };

    /* A line that names no device is about its driver's only one, or else nobody knows which. */
    if (!parsed->bus_id[0] && parsed->finding && !parsed->of_machine)
        INVENTORY_FOREACH (health, &state->inventory)
            candidates += is_about(state, entry, health);
    if (parsed->of_machine || candidates > 1)
        return take_message(&state->machine, parsed, wall_usec);

    INVENTORY_FOREACH (health, &state->inventory) {
        int r = is_about(state, entry, health) ? take_message(health, parsed, wall_usec) : 0;

        if (r < 0)
            return r;
        changed = changed || r;
    }
    return changed;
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

    for (size_t i = state->inventory.count; i-- > 0;) {
        struct device_health *health = &state->inventory.items[i];

        if (!all && !streq(id, health->id) && !(*id && streq(id, health->bus_id)))
            continue;
        known = true;
        cleared += health->present ? device_health_acknowledge(health) : 1;
        if (!health->present)
            inventory_remove(&state->inventory, health);
    }
    return known ? cleared : -ENOENT;
}

int64_t health_state_next_debounce(const struct health_state *state)
{
    int64_t next = 0;

    INVENTORY_FOREACH (health, &state->inventory)
        TRACKED_FOREACH (tracked, health)
            if (health->present && tracked->debounce_usec &&
                (!next || tracked->debounce_usec < next))
                next = tracked->debounce_usec;
    return next;
}
