#include "health/history.h"

#include <stdio.h>

#include "health/report.h"
#include "model/health.h"
#include "model/keys.h"

/* A fault that keeps coming makes room from among its own, and so pushes out no other. */
enum { MOST_ENDED = 256, MOST_ALIKE = 32 };

void history_clear(struct history *history)
{
    doc_replace(&history->open, NULL);
    strv_clear(&history->ended);
}

/* NULL unless it is a finding that has ended. */
static json_object *parse_line(const char *line)
{
    cleanup(doc_freep) json_object *fault = NULL;

    if (doc_parse(line, NULL, &fault) < 0 || !*doc_string(fault, "code") ||
        !doc_int(fault, "cleared_usec"))
        return NULL;
    /* One damaged byte would make the bus refuse the whole list. */
    for (const struct key *key = finding_keys; key->name; key++)
        if (doc_set_known_string(fault, key->name, doc_string(fault, key->name)) < 0)
            return NULL;
    return steal(fault);
}

static int add_line(struct strv *lines, const char *line, size_t oldest)
{
    if (oldest < lines->count) {
        free(lines->items[oldest]);
        memmove(lines->items + oldest, lines->items + oldest + 1,
                (--lines->count - oldest) * sizeof(char *));
    }
    return line ? strv_add(lines, line) : -ENOMEM;
}

static int add_ended(struct history *history, json_object *fault)
{
    size_t alike = 0, oldest = history->ended.count < MOST_ENDED ? SIZE_MAX : 0;

    for (size_t i = history->ended.count; i-- > 0;) {
        cleanup(doc_freep) json_object *other = parse_line(history->ended.items[i]);

        if (findings_are_same(fault, other) && ++alike >= MOST_ALIKE)
            oldest = i;
    }
    return add_line(&history->ended, doc_format(fault), oldest);
}

char *history_format(const struct history *history)
{
    cleanup(freep) char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        return NULL;
    STRV_FOREACH (line, &history->ended)
        fprintf(out, "%s\n", line);
    return text_stream_close(out, &text);
}

int history_parse(struct history *history, char *text)
{
    int r = 0;

    for (const char *line; (line = text_next_line(&text));) {
        cleanup(doc_freep) json_object *fault = parse_line(line);

        if (fault)
            keep_error(&r, add_line(&history->ended, line,
                                    history->ended.count < MOST_ENDED ? SIZE_MAX : 0));
    }
    return r;
}

/* Firmware may have given the card another address. */
static bool is_open(json_object *open, json_object *fault)
{
    DOC_FOREACH (other, open)
        if (doc_int(other, "since_usec") == doc_int(fault, "since_usec") &&
            doc_is(other, "code", doc_string(fault, "code")) &&
            (findings_are_same(fault, other) ||
             (doc_get(fault, "uuid") && doc_is(other, "uuid", doc_string(fault, "uuid")))))
            return true;
    return false;
}

static bool is_still_there(const struct health_state *state, json_object *fault)
{
    INVENTORY_FOREACH (health, &state->inventory)
        if (doc_get(fault, "uuid") ? doc_is(fault, "uuid", health->uuid)
                                   : doc_is(fault, "subject", health->id))
            return true;
    return doc_is(fault, "subject", HEALTH_MACHINE);
}

static const char *cause_of_end(const struct health_state *state, json_object *fault)
{
    enum clearing clears = CLEARS_GONE;

    FOREACH (row, findings)
        if (doc_is(fault, "code", row->code))
            clears = row->clears;
    if (!is_still_there(state, fault))
        return "removal";
    if (state->is_new_boot && clears != CLEARS_PERSON)
        return "boot";
    return clears == CLEARS_QUIET ? "quiet" : clears == CLEARS_RESET ? "reset" : "gone";
}

int history_update(struct history *history, const struct health_state *state, const char *by,
                   json_object **ret_ended)
{
    cleanup(doc_freep) json_object *open = report_faults(state), *ended = NULL;
    int r = 0;

    if (!open)
        return -ENOMEM;
    DOC_FOREACH (fault, history->open) {
        if (is_open(open, fault))
            continue;
        ended = ended ?: json_object_new_array();
        json_object_object_del(fault, "hint");
        keep_error(&r,
                   doc_set_int(fault, "cleared_usec", (int64_t)now_usec(CLOCK_REALTIME))
                       ?: doc_set_string(fault, "cleared_by", by ?: cause_of_end(state, fault)));
        keep_error(&r, add_ended(history, fault) ?: doc_append(ended, json_object_get(fault)));
    }
    doc_replace(&history->open, steal(open));
    if (r == 0)
        *ret_ended = steal(ended);
    return r;
}

static int compare_starts(const void *a, const void *b)
{
    json_object *one = *(json_object *const *)a, *other = *(json_object *const *)b;

    return COMPARE(doc_int(one, "since_usec"), doc_int(other, "since_usec"))
               ?: strcmp(doc_string(one, "code"), doc_string(other, "code"));
}

json_object *history_list(const struct history *history)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();
    int r = list ? 0 : -ENOMEM;

    STRV_FOREACH (line, &history->ended)
        keep_error(&r, doc_append(list, parse_line(line)));
    DOC_FOREACH (fault, history->open)
        keep_error(&r, doc_append(list, json_object_get(fault)));
    if (r < 0)
        return NULL;
    json_object_array_sort(list, compare_starts);
    return steal(list);
}
