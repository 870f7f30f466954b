/* The devices that CUDA and ROCm would show a process, in the order of their indexes. */
#pragma once

#include "model/doc.h"
#include "util/root.h"

struct visible_device {
    json_object
        *device; /* in the profile; NULL for one that is counted, and is ignored or unusable */
    json_object *instance;    /* of its `instances`; NULL if all of the card is shown */
    size_t position;          /* before any variable: in the order of the bus, or of KFD */
    char node[32];            /* of one that has no `device` */
    char uuid[64];            /* "" if it cannot be known */
    char given_as[64];        /* the caller's word for it, if that says more than `uuid` does */
    bool lacks_uuid;          /* it is known to have none */
    bool shares_uuid;         /* with another card or partition, hidden or not */
    bool is_counted_for_sure; /* CUDA, by the bus, has just the cards before it that we have */

    bool is_guess; /* named by a UUID that could be any of several devices */
};

struct visible {
    struct visible_device *items;
    size_t count;
    char setting[128]; /* the variable that narrowed the list, as NAME=VALUE; or "" */
    bool order_is_guess;
};

/*
 * `api` is "cuda" or "rocm". `root` may be NULL. With `for_caller`, CUDA_VISIBLE_DEVICES and its
 * kin apply. Clear `visible` also after a failure.
 */
int visible_list(struct root *root, json_object *profile, const char *api, bool for_caller,
                 struct visible *visible);

/* All that the runtime counts before any variable, CUDA's in the order of the bus. */
int visible_list_counted(struct root *root, json_object *profile, const char *api,
                         struct visible *visible);
void visible_clear(struct visible *visible);

/* The first item that shows the device, or that `instance`; or NULL. `visible` may be NULL. */
const struct visible_device *visible_find(const struct visible *visible, json_object *device,
                                          json_object *instance);

/* The lists of all the runtimes whose variables can hide and renumber devices. */
struct visibles {
    struct visible lists[2];
};

int visibles_list(struct root *root, json_object *profile, bool for_caller, struct visibles *all);
void visibles_clear(struct visibles *all);

/* Whether this process has any variable that could hide a device. */
bool visibles_are_narrowed(void);

/* The list that would hold the device if it were not hidden; NULL if no variable can hide it. */
const struct visible *visibles_for(const struct visibles *all, json_object *device);

/* What hides the device from its main API, such as "CUDA_VISIBLE_DEVICES=1"; or NULL. */
const char *visibles_hiding(const struct visibles *all, json_object *device);
