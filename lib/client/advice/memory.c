/* How much a model can take. */
#include "client/advice/advising.h"

static struct budget find_size(json_object *device, bool is_part, const struct budget *ram)
{
    int64_t size = is_part ? 0 : doc_int(device, "mem_bytes");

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

/* Negative if it is unknown. A reading is of the whole card, and says nothing about one part. */
static int64_t find_free(const struct advising *advising, json_object *device, bool is_part)
{
    json_object *reading = records_match(advising->readings, device);
    int64_t size = find_size(device, is_part, &advising->ram).bytes;
    int64_t bytes = doc_int(reading, "mem_free_bytes");

    if (!doc_get(reading, "mem_free_bytes") || is_part || doc_get(device, "partition_mem_bytes"))
        return -1;
    return size < 0 ? bytes : MIN(bytes, size);
}

int64_t memory_room(const struct advising *advising, json_object *device, bool is_part)
{
    int64_t bytes = find_free(advising, device, is_part);

    return bytes >= 0 ? bytes : find_size(device, is_part, &advising->ram).bytes;
}

static int set_budget(json_object *advice, const char *name, const struct budget *budget)
{
    return (budget->bytes < 0 ? 0 : doc_set_int(advice, TEXT("%s_bytes", name), budget->bytes))
               ?: doc_set_string(advice, TEXT("%s_why", name), budget->why);
}

int advise_memory(struct advising *advising)
{
    json_object *device = advising->device;
    struct budget size = advising->ram, left = advising->ram;

    if (device) {
        size = find_size(device, advising->is_part, &advising->ram);
        left.bytes = find_free(advising, device, advising->is_part);
        TEXT_COPY(left.why, left.bytes < 0 ? "the device does not say what is free"
                                           : "what other processes have left of it just now");
    }
    return set_budget(advising->advice, "memory", &size)
               ?: set_budget(advising->advice, "memory_free", &left)
               ?: set_budget(advising->advice, "ram", &advising->ram);
}
