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

/* The address of the topmost bridge above it, or "". */
static const char *root_port(const struct device *device, char buffer[TEXT_SIZE])
{
    size_t length = pci_path_length(&device->pci_path);

    return length > 1 ? basename(pci_path_hop(&device->pci_path, length - 1, buffer)) : "";
}

#define ROOT_PORT(device) root_port(device, (char[TEXT_SIZE]){ 0 })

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
static bool may_replace(const struct device_health *health, const struct device *device,
                        const struct devices *all)
{
    DEVICE_FOREACH (other, all)
        if (streq(other->pci_id, health->pci_id))
            return false;
    return !(health->worked && device->reason == REASON_PASSTHROUGH);
}

static bool is_like(const struct device_health *health, const struct device *device,
                    const struct devices *all, enum likeness likeness)
{
    bool same_kind = streq(device->kind, health->kind);
    bool same_place = streq(device->id, health->id);
    bool same_model = streq(device->pci_id, health->pci_id);
    bool may_have_moved =
        health->bus_id[0] && device->bus_id[0] && !(health->fixed && device->removable);

    switch (likeness) {
    case SAME_UUID:
        return health->uuid[0] && streq(device->uuid, health->uuid);
    case SAME_PLACE_AND_MODEL:
        return same_place && same_model;
    case SAME_MODEL:
        return may_have_moved && same_model;
    case SAME_PLACE:
        return same_place;
    case SAME_PORT: /* a card with bridges of its own has another address in the same slot */
        return may_have_moved && same_kind && health->root_port[0] &&
               streq(health->root_port, ROOT_PORT(device));
    default:
        return may_have_moved && same_kind && may_replace(health, device, all);
    }
}

static bool is_another_card(const struct device_health *health, const struct device *device)
{
    return !streq(device->pci_id, health->pci_id) ||
           (health->uuid[0] && *device->uuid && !streq(device->uuid, health->uuid));
}

static void take_device(struct device_health *health, const struct device *device)
{
    int64_t works = !device->apis[0]                     ? WORKED_NEVER
                    : device->reason == REASON_NO_DRIVER ? WORKED_IN_PART
                                                         : WORKED_FULLY;

    /* A card that takes another's place does not inherit its faults. */
    if (is_another_card(health, device))
        device_health_clear(health);
    device_health_close(health, FINDING_MISSING);
    TEXT_COPY(health->id, device->id);
    TEXT_COPY(health->vendor, device->vendor);
    TEXT_COPY(health->kind, device->kind);
    TEXT_COPY(health->bus_id, device->bus_id);
    TEXT_COPY(health->pci_id, device->pci_id);
    TEXT_COPY(health->root_port, ROOT_PORT(device));
    if (*device->uuid)
        TEXT_COPY(health->uuid, device->uuid);
    if (*device->serial)
        TEXT_COPY(health->serial, device->serial);
    TEXT_COPY(health->slot, device->slot);
    if (device->is_nic ? device->name[0] : !health->worked || device->apis[0])
        TEXT_COPY(health->name, device->name);
    health->fixed =
        health->bus_id[0] && !device->removable && (!device->is_nic || device->for_jobs);
    health->worked = MAX(health->worked, works);
    health->worked_in_this_boot = MAX(health->worked_in_this_boot, works);
    health->present = true;
}

static bool match(struct inventory *inventory, const struct device *device,
                  const struct devices *all, enum likeness likeness)
{
    INVENTORY_FOREACH (health, inventory) {
        if (!health->present && is_like(health, device, all, likeness)) {
            take_device(health, device);
            return true;
        }
    }
    return false;
}

static bool is_ignored(const struct device_health *health, const struct config *config)
{
    const char *const names[] = { health->id, health->bus_id,
                                  device_health_is_nic(health) ? health->name : health->vendor,
                                  health->pci_id };

    FOREACH (name, names)
        if (config_matches(&config->ignore_devices, *name))
            return true;
    return false;
}

/* A desktop's firmware turns the integrated GPU off when it finds a card. */
static bool has_given_way(const struct device_health *health, const struct devices *devices)
{
    DEVICE_FOREACH (device, devices)
        if (streq(health->kind, "gpu_integrated") && streq(device->kind, "gpu_discrete"))
            return true;
    return false;
}

int inventory_update(struct inventory *inventory, const struct devices *devices,
                     const struct config *config, bool fixed_stay)
{
    bool matched[LIMIT_ACCELERATORS] = { 0 };

    if (devices->count > LIMIT_ACCELERATORS)
        return -E2BIG;
    INVENTORY_FOREACH (health, inventory)
        health->present = false;
    for (size_t i = 0; i < devices->count; i++)
        matched[i] = devices->items[i]->is_card_list;
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
        for (size_t i = 0; i < devices->count; i++)
            matched[i] = matched[i] || match(inventory, devices->items[i], devices, likeness);

    for (size_t i = inventory->count; i-- > 0;) {
        struct device_health *health = &inventory->items[i];

        health->is_ignored = !health->present && is_ignored(health, config);
        if (!health->present && (!fixed_stay || !health->fixed || has_given_way(health, devices)))
            inventory_remove(inventory, health);
    }
    for (size_t i = 0; i < devices->count; i++) {
        struct device_health *health = matched[i] ? NULL : inventory_add(inventory);

        if (!matched[i] && !health)
            return -ENOMEM;
        if (health)
            take_device(health, devices->items[i]);
    }
    return 0;
}
