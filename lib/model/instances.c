#include "model/instances.h"

#include "util/text.h"

json_object *instance_add(json_object *record, const char *card_id, int64_t index)
{
    json_object *instance = doc_append_record(record, "instances");

    return doc_set_string(instance, "id", TEXT("%s/%" PRId64, card_id, index)) < 0 ||
                   doc_set_int(instance, "index", index) < 0
               ? NULL
               : instance;
}

/* The values are shared, not copied. */
static int set_all_but(json_object *record, json_object *from, const char *left_out)
{
    int r = 0;

    json_object_object_foreach (from, key, value)
        if (!text_has_word(left_out, key))
            keep_error(&r, doc_set(record, key, json_object_get(value)));
    return r;
}

static int add_parts(json_object *parts, json_object *card)
{
    int r = 0;

    if (!doc_length(accelerator_instances(card)))
        return doc_append(parts, json_object_get(card));
    DOC_FOREACH (instance, accelerator_instances(card)) {
        json_object *part = json_object_new_object();

        r = doc_append(parts, part)
                ?: set_all_but(part, card, "instances uuid compute_units")
                ?: set_all_but(part, instance, "index")
                ?: doc_set_int(part, "partition_mem_bytes", doc_int(instance, "mem_bytes"))
                ?: doc_set_int(part, "instance", doc_int(instance, "index"))
                ?: doc_set_string(part, "card", record_id(card))
                ?: doc_set_known_string(part, "card_uuid", doc_string(card, "uuid"));
        if (r < 0)
            break;
    }
    return r;
}

json_object *accelerator_divide(json_object *device)
{
    cleanup(doc_freep) json_object *parts = json_object_new_array();

    return add_parts(parts, device) < 0 ? NULL : steal(parts);
}

json_object *accelerators_divide(json_object *devices)
{
    cleanup(doc_freep) json_object *parts = json_object_new_array();

    DOC_FOREACH (device, devices)
        if (add_parts(parts, device) < 0)
            return NULL;
    return steal(parts);
}

bool parts_share_memory(json_object *part, json_object *other)
{
    json_object *group = doc_get(part, "gpu_instance");

    return streq(record_id(part), record_id(other)) ||
           (group && json_object_equal(group, doc_get(other, "gpu_instance")));
}

static json_object *find_index(json_object *list, int64_t index)
{
    DOC_FOREACH (item, list)
        if (doc_int(item, "index") == index)
            return item;
    return NULL;
}

static int add_process(json_object *list, json_object *process, json_object *part,
                       json_object *card)
{
    DOC_FOREACH (share, accelerator_instances(process)) {
        json_object *instance = find_index(accelerator_instances(card), doc_int(share, "index"));

        if (!parts_share_memory(part, instance))
            continue;

        json_object *own = json_object_new_object();
        return doc_append(list, own)
                   ?: set_all_but(own, process, "instances mem_bytes")
                   ?: set_all_but(own, share, "index");
    }
    return 0;
}

json_object *part_reading(json_object *part, json_object *card, json_object *card_reading)
{
    if (!card_reading || !part_is_instance(part))
        return json_object_get(card_reading);

    json_object *own = find_index(accelerator_instances(card_reading), doc_int(part, "instance"));
    cleanup(doc_freep) json_object *reading = json_object_new_object();
    int r = set_all_but(reading, card_reading,
                        "instances processes process_count mem_used_bytes mem_free_bytes")
                ?: doc_set_string(reading, "id", record_id(part))
                ?: own ? set_all_but(reading, own, "index mem_bytes") : 0;

    /* Partitions draw on the card's memory, which also holds what none of them accounts for. */
    if (r == 0 && doc_get(card_reading, "mem_free_bytes") && !doc_bool(card, "mig_enabled"))
        r = doc_set_int(reading, "mem_free_bytes",
                        MIN(doc_int(card_reading, "mem_free_bytes"),
                            own ? doc_int(own, "mem_free_bytes") : doc_int(part, "mem_bytes")));
    if (r == 0 && doc_get(card_reading, "processes"))
        r = doc_set(reading, "processes", json_object_new_array());
    DOC_FOREACH (process, doc_get(card_reading, "processes"))
        r = r ?: add_process(doc_get(reading, "processes"), process, part, card);
    return r < 0 ? NULL : steal(reading);
}
