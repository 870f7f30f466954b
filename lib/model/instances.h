/* MIG instances and AMD's partitions as devices of their own, for whatever hands one to a job. */
#pragma once

#include "model/doc.h"

static inline json_object *accelerator_instances(json_object *device)
{
    return doc_get(device, "instances");
}

/* Appends an instance to the list in `record`, with its id and index. NULL without memory. */
json_object *instance_add(json_object *record, const char *card_id, int64_t index);

/*
 * A new array of what a job can be given of these accelerators: each instance of a card that is
 * divided, and each other card itself. An instance's record is its card's with its own keys laid
 * over it, but that `index` stays the card's. It also has "instance", "card" and "card_uuid".
 */
json_object *accelerators_divide(json_object *devices);
json_object *accelerator_divide(json_object *device);

static inline bool part_is_instance(json_object *part)
{
    return doc_get(part, "card");
}

static inline const char *part_card_id(json_object *part)
{
    return part_is_instance(part) ? doc_string(part, "card") : record_id(part);
}

/* Whether two instances have the same memory, as those of one GPU instance do. */
bool parts_share_memory(json_object *part, json_object *other);

/*
 * A new reference to the reading of `part`, from that of its `card`. An instance's has the
 * processes that use its memory. NULL if there is none, or no memory.
 */
json_object *part_reading(json_object *part, json_object *card, json_object *card_reading);
