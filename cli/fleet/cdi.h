/* Specs of the Container Device Interface. A spec has one kind, and so has a file of its own. */
#pragma once

#include "model/doc.h"

#define CDI_VENDOR "hwprobe.org"

/* A kind is CDI_VENDOR/CLASS. */
extern const char *const cdi_classes[3];

/* One of those. Slurm's resources have the same names. */
const char *cdi_class_of(json_object *device);

/* Gives NULL if the class has no device, since a spec needs one. */
int cdi_make_spec(json_object *profile, const char *class, json_object **ret_spec);

/* The ending of a file that runtimes read, or NULL. */
const char *cdi_file_ending(const char *path);

/* The GPUs get `output` itself, or hwprobe.json in that folder. The others lie beside them. */
int cdi_file_path(const char *output, const char *class, struct error *error, char **ret_path);
