/* A scanned device as its record in the profile. */
#pragma once

#include "device/scan.h"

/* NULL without memory. */
json_object *scan_record(const struct scan *scan, const struct device *device);
