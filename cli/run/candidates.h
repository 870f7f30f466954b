/* The devices that a job could be given, claimed or not. */
#pragma once

#include "cli/cli.h"
#include "model/term.h"

struct candidates {
    json_object *profile;  /* the caller's, with the keys of visible_names_add() */
    json_object *devices;  /* those of it that match, and that the job could use */
    json_object *readings; /* NULL if they could not be taken */
    struct error why;      /* there are no more; may be empty */
};

/* Clear them also after a failure. */
int candidates_list(struct cli *cli, const struct terms *selector, struct candidates *candidates);
void candidates_clear(struct candidates *candidates);

/* Adds the variables that confine a program to `chosen`, which are of `devices`. */
int candidates_variables(const struct candidates *candidates, json_object *chosen,
                         struct strv *variables);

/* What a claim on one of its devices goes by. */
const char *candidates_claim_name(json_object *device);
