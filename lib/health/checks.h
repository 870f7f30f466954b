/* What a device's facts, status and latest samples show of its health. It reads nothing. */
#pragma once

#include "device/observations.h"

/* `observations->began` is that of the last scan. */
void checks_run(const struct device *device, struct observations *seen);

/* What is wrong with a device that is not ours to use is no reason to distrust the machine. */
bool checks_skip(const struct device *device);

/* A driver has taken it since, or somebody has chosen that none should. */
bool checks_probe_is_moot(const struct device *device);
