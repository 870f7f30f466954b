/* Whether a shared library is where the dynamic loader would look. None is opened. */
#pragma once

#include "util/root.h"

struct libraries {
    struct root *root;
    bool for_caller; /* this process's variables apply */
    struct strv folders;
};

/* Fills in `folders`. Clear it also after a failure. */
int libraries_find_folders(struct libraries *libraries);
void libraries_clear(struct libraries *libraries);

/* `name` is a soname or an absolute path. */
bool libraries_have(const struct libraries *libraries, const char *name);

/* The caller's variable; NULL if it is unset or empty, or does not apply. */
const char *libraries_variable(const struct libraries *libraries, const char *name);

/* Adds each of the colon-separated `paths`, followed by `suffix`. `paths` may be NULL. */
int paths_add(struct strv *list, const char *paths, const char *suffix);
