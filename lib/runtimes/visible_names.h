/* What the runtimes' variables have to call each device, in this process and in its children. */
#pragma once

#include "model/doc.h"
#include "runtimes/visible.h"
#include "util/root.h"

/*
 * Gives each device of the caller's `profile`, and each of its instances, either "runtime_names",
 * a list with a UUID or an index for each part of it that a runtime would show; or "hidden_by", the
 * variable that rules it out; or neither, if no variable is known to select it. "runtime_index" is
 * its number in this process, if it has one. `root` may be NULL. Without `for_caller` the variables
 * that are set now do not count. Clear `lists`, which point into the profile, also after a failure.
 */
int visible_names_add(struct root *root, json_object *profile, bool for_caller,
                      struct visibles *lists);

/*
 * To what environment_for() gave for the `chosen` devices of such a profile, adds what hides all
 * the others, and what replaces inherited variables that would get in the way.
 */
int visible_names_confine(json_object *profile, json_object *chosen, struct strv *variables);

/* The set of runtimes that these devices belong to, for the next function. */
unsigned visible_names_runtimes(json_object *devices);

/*
 * The part of visible_names_confine() that holds for any process and any profile: it leaves no
 * device to those of the `present` runtimes that none of the `chosen` belongs to.
 */
int visible_names_hide_others(unsigned present, json_object *chosen, struct strv *variables);
