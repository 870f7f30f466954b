/* This process's ONEAPI_DEVICE_SELECTOR, such as "level_zero:0,1" or "*:gpu;!level_zero:0". */
#pragma once

#include "util/base.h"

#define ONEAPI_VARIABLE "ONEAPI_DEVICE_SELECTOR"

/* Whether it leaves the GPU that Level Zero has under this number. Unset, it leaves all. */
bool oneapi_selects(int64_t index);

/* Whether it names any of Level Zero's devices by number. */
bool oneapi_has_numbers(void);
