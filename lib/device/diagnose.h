/* Why a device cannot be used, and what to type to change that. */
#pragma once

#include "device/scan.h"

/* Sets `ready`. For a device with no driver, the same tests run for every family, until one fits.
 */
void diagnose_driver(struct scan *scan, struct device *device);

/* Gives a reason if a node that it needs is missing. */
void diagnose_nodes(struct scan *scan, struct device *device);

/*
 * For a device that is bound and does not work, or is bound to a lesser driver. If a test finds a
 * cause, that replaces its explanation, under `reason`.
 */
bool diagnose_bound(struct scan *scan, struct device *device, enum reason reason);
