#include "health/inventory.h"

#include "model/reasons.h"
#include "util/text.h"

/* How a device is taken for one that the machine had, from the surest way to the least sure. */
enum likeness {
    SAME_UUID,
    SAME_PLACE_AND_MODEL,
    SAME_MODEL,
    SAME_PLACE,
    SAME_PORT,
    SAME_KIND,
    LIKENESSES
};

/* A device that is there now. */
struct candidate {
    json_object *device, *all_devices;
    const char *root_port;
};

void inventory_clear(struct inventory *inventory)
{
    INVENTORY_FOREACH (health, inventory)
        device_health_clear(health);
    free(inventory->items);
    *inventory = (struct inventory){ 0 };
}

struct device_health *inventory_add(struct inventory *inventory)
{
    if (array_grow(&inventory->items, inventory->count, sizeof *inventory->items) < 0)
        return NULL;
    inventory->items[inventory->count] = (struct device_health){ 0 };
    return &inventory->items[inventory->count++];
}

void inventory_remove(struct inventory *inventory, struct device_health *health)
{
    size_t after = (size_t)(inventory->items + --inventory->count - health);

    device_health_clear(health);
    memmove(health, health + 1, after * sizeof *health);
}

struct device_health *inventory_find(const struct inventory *inventory, const char *id)
{
    INVENTORY_FOREACH (health, inventory)
        if (health->present && streq(health->id, id))
            return health;
    return NULL;
}

/* Another model somewhere else does not make up for one of a set, nor a guest's card for ours. */
static bool may_replace(const struct device_health *health, const struct candidate *candidate)
{
    return !doc_find(candidate->all_devices, "pci_id", health->pci_id) &&
           !(health->worked && reason_is(candidate->device, REASON_PASSTHROUGH));
}

static bool is_like(const struct device_health *health, const struct candidate *candidate,
                    enum likeness likeness)
{
    json_object *device = candidate->device;
    bool same_kind = doc_is(device, "kind", health->kind);
    bool same_place = doc_is(device, "id", health->id);
    bool same_model = doc_is(device, "pci_id", health->pci_id);
    bool may_have_moved = health->bus_id[0] && doc_get(device, "bus_id") &&
                          !(health->fixed && doc_bool(device, "removable"));

    switch (likeness) {
    case SAME_UUID:
        return health->uuid[0] && doc_is(device, "uuid", health->uuid);
    case SAME_PLACE_AND_MODEL:
        return same_place && same_model;
    case SAME_MODEL:
        return may_have_moved && same_model;
    case SAME_PLACE:
        return same_place;
    case SAME_PORT: /* a card with bridges of its own has another address in the same slot */
        return may_have_moved && same_kind && health->root_port[0] &&
               streq(health->root_port, candidate->root_port);
    default:
        return may_have_moved && same_kind && may_replace(health, candidate);
    }
}

static bool is_another_card(const struct device_health *health, json_object *device)
{
    return !doc_is(device, "pci_id", health->pci_id) ||
           (health->uuid[0] && *doc_string(device, "uuid") &&
            !doc_is(device, "uuid", health->uuid));
}

static void take_device(struct device_health *health, const struct candidate *candidate)
{
    json_object *device = candidate->device;
    int64_t works = !doc_bool(device, "usable")           ? WORKED_NEVER
                    : reason_is(device, REASON_NO_DRIVER) ? WORKED_IN_PART
                                                          : WORKED_FULLY;

    /* A card that takes another's place does not inherit its faults. */
    if (is_another_card(health, device))
        device_health_clear(health);
    device_health_close(health, FINDING_MISSING);
    TEXT_COPY(health->id, doc_string(device, "id"));
    TEXT_COPY(health->vendor, doc_string(device, "vendor"));
    TEXT_COPY(health->kind, doc_string(device, "kind"));
    TEXT_COPY(health->bus_id, doc_string(device, "bus_id"));
    TEXT_COPY(health->pci_id, doc_string(device, "pci_id"));
    TEXT_COPY(health->root_port, candidate->root_port);
    if (*doc_string(device, "uuid"))
        TEXT_COPY(health->uuid, doc_string(device, "uuid"));
    if (!health->worked || doc_bool(device, "usable"))
        TEXT_COPY(health->name, doc_string(device, "name"));
    health->fixed = health->bus_id[0] && !doc_bool(device, "removable");
    health->worked = MAX(health->worked, works);
    health->worked_in_this_boot = MAX(health->worked_in_this_boot, works);
    health->present = true;
}

static bool match(struct inventory *inventory, const struct candidate *candidate,
                  enum likeness likeness)
{
    INVENTORY_FOREACH (health, inventory) {
        if (!health->present && is_like(health, candidate, likeness)) {
            take_device(health, candidate);
            return true;
        }
    }
    return false;
}

static bool is_ignored(const struct device_health *health, const struct config *config)
{
    const char *const names[] = { health->id, health->bus_id, health->vendor, health->pci_id };

    FOREACH (name, names)
        if (config_matches(&config->ignore_devices, *name))
            return true;
    return false;
}

int inventory_update(struct inventory *inventory, json_object *devices, json_object *subjects,
                     const struct config *config, bool fixed_stay)
{
    struct candidate candidates[LIMIT_ACCELERATORS] = { 0 };
    bool matched[LIMIT_ACCELERATORS] = { 0 };

    if (doc_length(devices) > LIMIT_ACCELERATORS)
        return -E2BIG;
    DOC_FOREACH (device, devices)
        candidates[device_index] = (struct candidate){
            device, devices, doc_string(doc_get(subjects, doc_string(device, "id")), "root_port")
        };
    INVENTORY_FOREACH (health, inventory)
        health->present = false;
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
        DOC_FOREACH (device, devices)
            matched[device_index] =
                matched[device_index] || match(inventory, &candidates[device_index], likeness);

    for (size_t i = inventory->count; i-- > 0;) {
        struct device_health *health = &inventory->items[i];

        if (!health->present && (!fixed_stay || !health->fixed || is_ignored(health, config)))
            inventory_remove(inventory, health);
    }
    DOC_FOREACH (device, devices) {
        if (matched[device_index])
            continue;

        struct device_health *health = inventory_add(inventory);
        if (!health)
            return -ENOMEM;
        take_device(health, &candidates[device_index]);
    }
    return 0;
}
