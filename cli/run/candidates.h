/* One look at what the machine has for a job, claimed or not. */
#pragma once

#include "cli/cli.h"
#include "model/term.h"

struct candidates {
    json_object *profile;  /* the caller's, with the keys of visible_names_add() */
    json_object *devices;  /* those of it that match, and that the job could use */
    json_object *readings; /* NULL if they would make no difference */
    struct error why;      /* there are no more; may be empty */
};

/* `count` is how many the job wants. Clear the offer also after a failure. */
int candidates_list(struct cli *cli, const struct terms *selector, size_t count,
                    struct candidates *candidates);
void candidates_clear(struct candidates *candidates);

/* Adds the variables that confine a program to `chosen`, which are of the offer's devices. */
int candidates_variables(const struct candidates *candidates, json_object *chosen,
                         struct strv *variables);

/* What a claim on one of its devices goes by. */
const char *candidates_claim_name(json_object *device);
