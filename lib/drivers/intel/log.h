/* What i915 and xe log: hangs, resets, and giving up. */
#pragma once

#include "log/line.h"

bool intel_parse_log(const char *line, struct log_message *parsed);
