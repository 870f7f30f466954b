#include "cli/live/words.h"

#include <inttypes.h>

#include "util/number.h"

char *words_number(char *buffer, json_object *record, const char *key, const char *unit)
{
    if (doc_get(record, key))
        text_format(buffer, TEXT_SIZE, "%" PRId64 "%s", doc_int(record, key), unit);
    return buffer;
}

/* One that shares the machine's memory may use more than the pool that counts as its size. */
int64_t memory_size(json_object *reading, json_object *device)
{
    int64_t size = doc_int(device, "mem_bytes");

    return size ? MAX(size, doc_int(reading, "mem_used_bytes")) : 0;
}

char *words_size(char *buffer, int64_t bytes)
{
    return text_format(buffer, TEXT_SIZE, "%" PRId64 "MiB", (int64_t)(bytes / MIB));
}

char *words_memory(char *buffer, json_object *reading, json_object *device)
{
    int64_t used = doc_int(reading, "mem_used_bytes"), size = memory_size(reading, device);

    if (!doc_get(reading, "mem_used_bytes"))
        return buffer;
    if (!size)
        return words_size(buffer, used);
    return text_format(buffer, TEXT_SIZE, "%" PRId64 "/%s", (int64_t)(used / MIB),
                       PHRASE(words_size, size));
}

char *words_heat(char *buffer, json_object *reading)
{
    if (doc_get(reading, "temp_mc"))
        text_format(buffer, TEXT_SIZE, "%.0f °C", (double)doc_int(reading, "temp_mc") / 1000);
    return buffer;
}

char *words_power(char *buffer, json_object *reading)
{
    double watts = (double)doc_int(reading, "power_mw") / 1000;
    double limit = (double)doc_int(reading, "power_limit_mw") / 1000;

    if (doc_get(reading, "power_mw"))
        text_format(buffer, TEXT_SIZE, "%.*f%s W",
                    watts<10, watts, limit> 0 ? TEXT("/%.0f", limit) : "");
    return buffer;
}

char *words_fan(char *buffer, json_object *reading)
{
    return doc_get(reading, "fan_rpm") ? words_number(buffer, reading, "fan_rpm", " rpm")
                                       : words_number(buffer, reading, "fan_percent", "%");
}

char *words_state(char *buffer, json_object *reading)
{
    if (doc_length(doc_get(reading, "throttled")))
        return text_format(buffer, TEXT_SIZE, "throttled: %s",
                           PHRASE(phrase_list, reading, "throttled"));
    return text_format(buffer, TEXT_SIZE, "%s",
                       doc_bool(reading, "asleep")    ? "asleep"
                       : doc_bool(reading, "silent")  ? "not answering"
                       : doc_bool(reading, "lost")    ? "lost"
                       : doc_bool(reading, "resting") ? "idle, not polled"
                                                      : "");
}

char *words_owner(char *buffer, json_object *process)
{
    if (doc_get(process, "container"))
        return text_format(buffer, TEXT_SIZE, "container %s", doc_string(process, "container"));
    return text_format(buffer, TEXT_SIZE, "%s", doc_string(process, "unit"));
}

bool any_processes_hidden(json_object *readings)
{
    DOC_FOREACH (reading, readings)
        if (doc_bool(reading, "processes_hidden"))
            return true;
    return false;
}
