/* A copy, in memory, of the parts of a machine that were read through its root. */
#pragma once

#include "model/doc.h"
#include "util/root.h"

/* Each object is keyed by an absolute path that has no link before its last part. */
struct tree {
    json_object *folders; /* values mean nothing */
    json_object *files;   /* contents */
    json_object *links;   /* relative targets */
};

void tree_clear(struct tree *tree);
int tree_add_file(struct tree *tree, const char *path, const char *data, size_t size);

struct capture {
    struct root *root;
    json_object *seen; /* by path as asked for: what was read, or false if it was only looked at */
    int failure;
};

/* From now on, notes all that is read through `root`. Forgets what it had. */
void capture_begin(struct capture *capture, struct root *root);
void capture_clear(struct capture *capture);

/* Stops noting, and lays it all out, scrubbed. `folder` is that of the root; "" if it is live. */
int capture_finish(struct capture *capture, const char *folder, struct tree *tree);

/* extras.c: reads the harmless files that another version of the probes may want. */
void capture_extras(struct root *root);

/*
 * kernel_log.c: the records that bear on health, without the names and ids of processes. *ret_text
 * is NULL if there is no log to read.
 */
int capture_kernel_log(struct root *root, char **ret_text);
