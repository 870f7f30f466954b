/* The kernel's log, and the state file. */
#include "health/store.h"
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
    if (store_parse(doc_format(saved), &error, &second) == 0)
        require(second.inventory.count == first.inventory.count);
}
