/* Devices whose row says all that there is to know. */
#pragma once

#include "device/device.h"

void describe_plain(struct scan *scan, struct device *device);
