#pragma once

#include "device/scan.h"

/* Sets the profile's `npu_hint` if the processor has an NPU that is not on the bus, or takes it
 * away. */
int hidden_npu_note(struct scan *scan);
