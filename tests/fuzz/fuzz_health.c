/* The kernel's log, and the state folder. */
#include "health/history.h"
#include "health/store.h"
#include "model/keys.h"
#include "tests/fuzz/fuzz.h"

FUZZ(kernel_log)
{
    struct log_entry entry;

    for (char *line; (line = text_next_line(&text));) {
        if (!log_parse(line, &entry))
            continue;
        require(strtol(line, NULL, 10) < 8);
        require(entry.parsed.finding < FINDING_COUNT &&
                (entry.parsed.finding || entry.parsed.recovered || entry.parsed.arrived ||
                 entry.parsed.event));
        require(is_harmless(entry.parsed.detail) && is_harmless(entry.parsed.bus_id));
    }
}

FUZZ(state_file)
{
    cleanup(health_state_clear) struct health_state first = { 0 }, second = { 0 };
    struct error error;

    if (store_parse(text, &error, &first) < 0) {
        require(!first.inventory.count && !first.machine.n_entries);
        return;
    }

    cleanup(doc_freep) json_object *saved = store_format(&first);
    require(saved && is_all_harmless(doc_get(saved, "devices")));
    require(is_all_harmless(doc_get(saved, "nics")));
    if (store_parse(doc_format(saved), &error, &second) < 0)
        return;

    cleanup(doc_freep) json_object *again = store_format(&second);
    require(second.inventory.count == first.inventory.count);
    require(json_object_equal(doc_get(saved, "devices"), doc_get(again, "devices")) &&
            json_object_equal(doc_get(saved, "nics"), doc_get(again, "nics")));
}

FUZZ(history)
{
    cleanup(history_clear) struct history first = { 0 }, second = { 0 };
    cleanup(freep) char *saved = NULL;
    int64_t last = INT64_MIN;

    require(history_parse(&first, text) == 0 && (saved = history_format(&first)));
    require(history_parse(&second, saved) == 0 && second.ended.count == first.ended.count);

    cleanup(doc_freep) json_object *list = history_list(&first);
    require(list && doc_length(list) == first.ended.count);
    DOC_FOREACH (fault, list) {
        require(*doc_string(fault, "code") && doc_int(fault, "cleared_usec"));
        require(doc_int(fault, "since_usec") >= last);
        for (const struct key *key = finding_keys; key->name; key++)
            require(is_harmless(doc_string(fault, key->name)));
        last = doc_int(fault, "since_usec");
    }
}
