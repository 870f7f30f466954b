/* This machine's past faults: the findings that were degraded or failed, and how each ended. */
#pragma once

#include "health/health_state.h"

/* A zeroed one is empty. */
struct history {
    json_object *open; /* as the state last had them, which is also what keeps them across a boot */
    struct strv ended; /* as JSON text, which takes a tenth of the memory; first ended first */
};

void history_clear(struct history *history);

/* `ended` as JSON Lines, and back. A line that is damaged costs only itself. */
char *history_format(const struct history *history);
int history_parse(struct history *history, char *text);

/*
 * Ends each fault that the state no longer has, and gives those as a list, or NULL if there is
 * none. `by` is their `cleared_by`; with NULL that follows from each one's code.
 */
int history_update(struct history *history, const struct health_state *state, const char *by,
                   json_object **ret_ended);

/* All of them, in the order in which they arose. NULL without memory. */
json_object *history_list(const struct history *history);
