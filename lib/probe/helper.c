#include "probe/helper.h"

#include "model/metrics.h"
#include "util/child.h"
#include "util/number.h"
#include "util/pci_address.h"

enum { MOST_STARTED_AT_ONCE = 16 };

/* The libraries behind the helper can be broken, so a number outside its range is dropped. */
static const struct number {
    const char *key;
    int64_t least;
    int64_t most;
} numbers[] = {
    { "mem_bytes", MIB, 64 * KIB *GIB },
    { "mem_shared", 0, 1 },
    { "capability", 10, 999 },
    { "cores", 1, 10000000 },
    { "minor", 0, 254 },
    { "mig_enabled", 0, 1 },
    { "mig_instances", 0, 64 },
    { "mig_mem_bytes", MIB, 64 * KIB *GIB },
    { "index", 0, 1023 },
    { "status", 0, 999 },
    { "start_status", 1, 999 },
    { "max_mc", 1, 200000 },
    { "slowdown_mc", 1, 200000 },
    { "shutdown_mc", 1, 200000 },
    { "throttling", 0, 1 },
    { "may_be_throttling", 0, 1 },
    { "pid", 1, INT32_MAX },
    { "process_bytes", 0, 64 * KIB *GIB },
    { "compute_processes", 0, 1000000 },
    { "processes_hidden", 1, 1 },
};

static int take_fact(json_object *record, const char *key, const char *value)
{
    char text[128];
    int64_t number;

    if (streq(key, "bus_id"))
        return bus_id_parse(value, text) ? doc_set_string(record, key, text) : 0;
    if (text_has_word("name driver_version uuid", key)) {
        TEXT_COPY(text, value);
        return doc_set_known_string(record, key, text);
    }
    if (text_has_word("peers throttled", key))
        return doc_set(record, key, doc_new_words(value));
    if (parse_int(value, &number) < 0)
        return 0;

    if (startswith(key, "health_"))
        return number >= 0 ? doc_set_int(record, key, number) : 0;

    int metric = metric_find(key);
    if (metric >= 0 && number >= metrics[metric].least && number <= metrics[metric].most)
        return doc_set_int(record, key, number);
    FOREACH (row, numbers)
        if (streq(row->key, key) && number >= row->least && number <= row->most)
            return doc_set_int(record, key, number);
    return 0;
}

/* "list NAME" gives a record that list. "item NAME" adds to it, and takes the facts up to "done".
 */
static int take_line(json_object *record, json_object **subject, char *line)
{
    char *key = line, *value = "";

    text_split(line, ' ', &key, &value);
    if (!text_has_word("list item", key))
        return take_fact(*subject, key, value);
    if (!text_has_word("processes instances", value))
        return 0;

    int r = doc_get(record, value) ? 0 : doc_set(record, value, json_object_new_array());
    if (r < 0 || streq(key, "list"))
        return r;
    *subject = json_object_new_object();
    return doc_append(doc_get(record, value), *subject);
}

int helper_output_parse(char *text, json_object *records)
{
    cleanup(doc_freep) json_object *record = NULL;
    json_object *subject = NULL;
    int r = 0;

    for (char *line; r == 0 && (line = text_next_line(&text));) {
        if (streq(line, "device"))
            doc_replace(&record, subject = json_object_new_object());
        else if (record && streq(line, "end") && doc_length(records) < LIMIT_ACCELERATORS)
            r = doc_append(records, steal(record));
        else if (record && streq(line, "done"))
            subject = record;
        else if (record)
            r = take_line(record, &subject, line);
    }
    return r;
}

int helper_run(const struct probe *probe, const char *verb, const struct strv *arguments,
               json_object *records)
{
    cleanup(freep) const char **argv = calloc(arguments->count + 3, sizeof(char *));
    cleanup(child_result_clear) struct child_result result = { 0 };
    size_t count = 0;

    if (!argv)
        return -ENOMEM;
    argv[count++] = probe->helper;
    argv[count++] = verb;
    STRV_FOREACH (argument, arguments)
        argv[count++] = argument;

    /* Each device may take seconds to start: all of them at first, and then one at a time. */
    uint64_t timeout = probe->config->vendor_timeout_usec;
    struct child_request request = {
        argv,
        .timeout_usec =
            timeout + timeout / 4 * (MIN(MAX(arguments->count, 1), MOST_STARTED_AT_ONCE) - 1),
        .progress_usec = timeout,
    };

    int r = child_run(&request, &result);
    if (helper_output_parse(result.output, records) < 0)
        return -ENOMEM;
    return r == 0 && result.status ? -EPROTO : r;
}
