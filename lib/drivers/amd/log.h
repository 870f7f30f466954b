/* What amdgpu logs: hangs, resets and hardware errors. */
#pragma once

#include "log/line.h"

bool amd_parse_log(const char *line, struct log_message *parsed);
