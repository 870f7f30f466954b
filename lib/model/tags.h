/* A profile's tags: the built-in ones, and then the administrator's own. */
#pragma once

#include "model/tags_built_in.h"

/*
 * Sets `tags` from the rest of the profile. An own tag that `held_tags` lists as "NAME" holds, and
 * one listed as "!NAME" does not, whatever its condition gives.
 */
int tags_derive(json_object *profile);

/* Sets `tag_definitions` to these "NAME=CONDITION" strings, and derives the tags again. */
int tags_define(json_object *profile, const struct strv *definitions);

/* Given what an own tag's condition gives, returns 1 if the tag is to hold, 0, or an error. */
typedef int tags_decider(const char *name, bool condition_holds, void *userdata);

/* Derives the tags as `decide` says, and lists in `held_tags` where it differed. */
int tags_decide(json_object *profile, tags_decider *decide, void *userdata);
