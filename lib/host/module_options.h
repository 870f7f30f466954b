/* What the kernel's command line and modprobe.d say about a module. */
#pragma once

#include "util/root.h"

/* Whether the command line has this word. */
bool options_has_parameter(struct root *root, const char *word);

/* A setting, and the file that has it; "" for the command line. */
struct setting {
    char file[TEXT_SIZE];
    char text[160];
};

/* These are false if there is no such setting. */
bool options_find_block(struct root *root, const char *module, struct setting *ret_setting);
bool options_find_option(struct root *root, const char *module, const char *pattern,
                         struct setting *ret_setting);
bool options_find_no_modeset(struct root *root, const char *module, struct setting *ret_setting);

/* In a module's name, - and _ are the same. */
bool module_names_match(const char *pattern, const char *name);
