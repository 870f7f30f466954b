/* Intel's GPUs, whose health shows only in the kernel's log. */
#pragma once

#include "probe/health/care.h"

extern const struct care intel_care;
