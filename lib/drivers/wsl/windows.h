/* Devices that Windows has and does not show to WSL2. */
#pragma once

#include "device/scan.h"

/* Adds them to `accelerators`. Windows is asked once; its answer is kept with the others. */
int windows_add_devices(struct scan *scan, json_object *profile);

/* Makes the DirectML devices usable if `python` imports torch_directml and that finds a device. */
int windows_try_directml(const char *python, json_object *profile, struct error *error);
