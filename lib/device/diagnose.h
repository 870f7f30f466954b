/* Why a device has no driver. Every family climbs the same checks, and stops at the first cause. */
#pragma once

#include "device/device.h"

void diagnose_unbound(struct scan *scan, struct device *device);

/*
 * For a device that is bound and does not work, or is bound to a lesser driver. If a check finds a
 * cause, that replaces its explanation, under `reason`.
 */
bool diagnose_bound(struct scan *scan, struct device *device, enum reason reason);
