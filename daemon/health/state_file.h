/* Keeps the health state in the state folder. Whatever goes wrong with that costs a warning, no
 * more. */
#pragma once

#include "health/health_state.h"
#include "health/history.h"

struct state_file {
    const char *folder; /* NULL: nothing is kept */
    json_object *saved; /* what the file holds */
    bool is_in_the_way; /* it is damaged, and could not be set aside */
    int failure;        /* of the last write, so that it is said once */
};

void state_file_load(struct state_file *file, struct health_state *health);

/* Writes only if something has changed. */
void state_file_save(struct state_file *file, struct health_state *health);

/* The faults that have ended are in a file of their own, which changes far less often. */
void state_file_load_history(const struct state_file *file, struct history *history);
void state_file_save_history(const struct state_file *file, const struct history *history);

void state_file_clear(struct state_file *file);
