#pragma once

#include "model/doc.h"

/*
 * Adds to a profile that was scanned here the findings that the daemon last published. A scan
 * cannot find what only history, or a log that the caller may not read, shows. With `is_silent`, a
 * daemon runs and does not answer, which makes the key `unchecked` say so.
 */
int last_findings_add(json_object *profile, bool is_silent);
