/* How much a model can take. */
#include "client/advice/advising.h"

static struct budget find_size(json_object *device, const struct budget *ram)
{
    int64_t size = doc_bool(device, "mig_enabled") ? 0 : doc_int(device, "mem_bytes");

    if (doc_int(device, "partition_mem_bytes"))
        return (struct budget){ doc_int(device, "partition_mem_bytes"),
                                "one partition, which is all that a process can have" };
    /* What firmware carves out for an APU is no part of RAM. */
    if (!doc_is(device, "mem_kind", "shared") || (size && size == doc_int(device, "vram_bytes")))
        return size ? (struct budget){ size, "all of the device's own; other users not counted" }
                    : (struct budget){ -1, "ask the runtime: the size of this device is unknown" };
    if (size && (ram->bytes < 0 || size < ram->bytes))
        return (struct budget){ size, "as much of RAM as the device may map" };

    struct budget budget = { ram->bytes };
    TEXT_FORMAT(budget.why, "the device shares RAM: %s", ram->why);
    return budget;
}

int64_t memory_most(const struct advising *advising, const struct offer *offer)
{
    return find_size(offer->device, &advising->ram).bytes;
}

/* A card's reading says nothing about one part of it. */
static bool says_what_is_free(const struct offer *offer)
{
    return doc_get(offer->reading, "mem_free_bytes") &&
           (offer->instance || !(doc_bool(offer->device, "mig_enabled") ||
                                 doc_get(offer->device, "partition_mem_bytes")));
}

int64_t memory_room(const struct advising *advising, const struct offer *offer)
{
    int64_t most = memory_most(advising, offer), room = offer->occupancy.room;

    if (!says_what_is_free(offer) && !offer->occupancy.is_claimed)
        return most;
    return most < 0 ? room : MIN(room, most);
}

static int set_budget(json_object *advice, const char *name, const struct budget *budget)
{
    return (budget->bytes < 0 ? 0 : doc_set_int(advice, TEXT("%s_bytes", name), budget->bytes))
               ?: doc_set_string(advice, TEXT("%s_why", name), budget->why);
}

int advise_memory(struct advising *advising)
{
    const struct offer *offer = advising->first;
    struct budget size = advising->ram, left = advising->ram;

    if (offer) {
        size = find_size(offer->device, &advising->ram);
        left.bytes = says_what_is_free(offer) ? memory_room(advising, offer) : -1;
        TEXT_COPY(left.why, left.bytes < 0 ? "the device does not say what is free"
                            : offer->occupancy.is_claimed
                                ? "what other processes and claims have left of it just now"
                                : "what other processes have left of it just now");
    }
    return set_budget(advising->advice, "memory", &size)
               ?: set_budget(advising->advice, "memory_free", &left)
               ?: set_budget(advising->advice, "ram", &advising->ram);
}
