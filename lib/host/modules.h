/*
 * Which modules and firmware are on disk. Not through libkmod, which reads the live /proc and /sys
 * by itself: a snapshot could neither record nor replay that.
 */
#pragma once

#include "util/root.h"

struct module_files {
    char release[128];       /* of the running kernel, or "" */
    bool has_tree;           /* the running kernel's modules are there to be looked at */
    char path[TEXT_SIZE];    /* of the module for that kernel; "" if it has none */
    char other_release[128]; /* a kernel that has it, if the running one has not */
    /* Of the one that was found, for either kernel: */
    bool is_out_of_tree;
    char prebuilt[64];     /* the folder of a distribution's own signed build of it, or "" */
    char dkms_package[64]; /* that builds it, or "" */
    bool has_akmod;
};

/* `patterns` are words, for each name that its file may have, less .ko. */
void modules_find(struct root *root, const char *patterns, bool is_out_of_tree,
                  struct module_files *files);

bool modules_is_loaded(struct root *root, const char *module);

/* Whether the kernel takes only signed modules, and this one is not known to be signed well. */
bool modules_may_be_refused(struct root *root, const struct module_files *files);

/* The key that this machine signs its own modules with, or NULL. */
const char *modules_own_key(struct root *root);
