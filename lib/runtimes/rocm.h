/* The ROCm that is installed, judged by its files. Nothing is loaded. */
#pragma once

#include "util/root.h"

struct rocm {
    bool installed;
    char version[32];        /* "6.4.1", or "" */
    char targets[TEXT_SIZE]; /* what its rocBLAS has code for, as words; "" if unknown */
};

/* Looks in /opt, and where distributions put it. Python wheels carry a ROCm of their own. */
struct rocm rocm_find(struct root *root);

/* Only its `targets`, for the caller to free. That spares a scan the listing of /usr/lib. */
char *rocm_find_targets(struct root *root);

/* The one whose lib folder is in `prefix`, as $ROCM_PATH names it. */
struct rocm rocm_find_in(struct root *root, const char *prefix);

enum rocm_fit {
    ROCM_UNKNOWN,  /* the targets or the target are not known */
    ROCM_NATIVE,   /* there is code for it */
    ROCM_OVERRIDE, /* there is code for a sibling, which it is known to pass for */
    ROCM_LACKING,
};

/* Whether a build for `targets` runs on a `target` such as "gfx1031". */
enum rocm_fit rocm_fit(const char *targets, const char *target);

/* The HSA_OVERRIDE_GFX_VERSION, such as "10.3.0", where the fit is ROCM_OVERRIDE; else NULL. */
const char *rocm_override(const char *targets, const char *target);
