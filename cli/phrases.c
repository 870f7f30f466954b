#include "cli/phrases.h"

#include <inttypes.h>

#include "util/number.h"

void phrase_add(char buffer[TEXT_SIZE], const char *part)
{
    if (*part)
        text_append(buffer, TEXT_SIZE, ", ", part);
}

char *phrase_ram(char *buffer, json_object *profile)
{
    int64_t total = doc_int(profile, "ram_total_bytes"),
            available = doc_int(profile, "ram_available_bytes");

    phrase_add(buffer, total ? FORMAT_SIZE(total) : "unknown");
    phrase_add(buffer, available ? TEXT("%s available", FORMAT_SIZE(available)) : "");
    return buffer;
}

char *phrase_list(char *buffer, json_object *record, const char *key)
{
    DOC_FOREACH (item, doc_get(record, key))
        text_append(buffer, TEXT_SIZE, " ", json_object_get_string(item));
    return buffer;
}

char *phrase_count(char *buffer, int64_t count, const char *noun)
{
    return text_format(buffer, TEXT_SIZE, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

char *phrase_cpu_counts(char *buffer, json_object *profile)
{
    static const struct {
        const char *key;
        const char *noun;
        int64_t least;
    } counts[] = {
        { "n_physical", "core", 1 },
        { "n_logical", "thread", 1 },
        { "n_packages", "package", 2 },
        { "numa_nodes", "NUMA node", 2 },
    };

    FOREACH (count, counts)
        if (doc_int(profile, count->key) >= count->least)
            text_append(buffer, TEXT_SIZE, ", ",
                        PHRASE(phrase_count, doc_int(profile, count->key), count->noun));
    return buffer;
}

char *phrase_memory(char *buffer, json_object *device)
{
    if (doc_int(device, "mem_bytes"))
        format_size(buffer, TEXT_SIZE, doc_int(device, "mem_bytes"));
    if (doc_is(device, "mem_kind", "shared"))
        text_append(buffer, TEXT_SIZE, " ", "shared");
    return buffer;
}

const char *phrase_kind(json_object *device)
{
    static const char *const kinds[][2] = {
        { "gpu_discrete", "discrete GPU" }, { "gpu_integrated", "integrated GPU" },
        { "gpu_virtual", "virtual GPU" },   { "npu", "NPU" },
        { "ai_card", "AI card" },
    };

    FOREACH (kind, kinds)
        if (accelerator_is_kind(device, (*kind)[0]))
            return (*kind)[1];
    return doc_string(device, "kind");
}

const char *phrase_verdict(json_object *device)
{
    if (!accelerator_is_usable(device))
        return "not here";
    return doc_bool(device, "asleep") ? "usable, asleep" : "usable";
}
