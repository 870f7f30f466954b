#pragma once

#include "model/doc.h"

/*
 * Adds to a profile that was scanned here the findings that the daemon last published. A scan
 * cannot find what only history, or a log that the caller may not read, shows. With `is_silent`, a
 * daemon runs and does not answer, which makes the key `unchecked` say so.
 */
int last_findings_add(json_object *profile, bool is_silent);

/*
 * For root, when the daemon has stopped: takes the findings about `id` out of what it last
 * published, and returns how many. Its tags stay, so no gate opens, and so does its own state.
 */
int last_findings_drop(const char *id);
