/* AMD's GPUs: their error counters and bad pages. */
#pragma once

#include "probe/health/care.h"

extern const struct care amd_care;
