/* What the latest samples of the network cards add to a profile. */
#pragma once

#include "device/device.h"

/* Sets each NIC's `ports`, and each accelerator's `nearest_nics`. */
int view_nics(const struct devices *devices, json_object *profile);
