/* The formats of `hwprobectl export`. They are described in hwprobectl-export(1). */
#pragma once

#include <stdio.h>

#include "model/doc.h"

struct export
{
    json_object *profile;
    json_object *sensors; /* for the formats that ask for them */
    struct error *error;
    FILE *out;               /* the caller checks it for errors */
    json_object *readings;   /* with the sensors; NULL if they could not be taken */
    time_t expiry;           /* before which the file will be written again; 0 if it will not */
    const char *root_folder; /* of --root, or NULL */
};

static inline int export_put_and_free(const struct export *export, char *text_to_free)
{
    cleanup(freep) char *text = text_to_free;

    return text && fputs(text, export->out) >= 0 ? 0 : -ENOMEM;
}

static inline int export_put_json(const struct export *export, json_object *doc)
{
    return export_put_and_free(export, doc_format_pretty(doc));
}

int export_nfd(const struct export *export);
int export_prometheus(const struct export *export);
int export_vllm_omni(const struct export *export);
int export_gres(const struct export *export);
