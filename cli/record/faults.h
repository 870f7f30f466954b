/* Finds the faults and resets that arise while the command runs. A zeroed one is empty. */
#pragma once

#include "model/doc.h"

struct faults {
    json_object *profiles[2]; /* the latest of our own, and of the daemon's */
    json_object *before;      /* the findings that were open at the start */
    json_object *arisen;      /* each with `subject`, `code`, `severity` and `message` */
};

/* These take what recorder.h gives. */
void faults_add_sample(struct faults *faults, json_object *sample);
void faults_add_event(struct faults *faults, json_object *event);

/* Whether the check with this name, as in a profile's `unchecked`, was made by nobody. */
bool faults_lack_check(const struct faults *faults, const char *name);
void faults_clear(struct faults *faults);
