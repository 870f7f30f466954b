/* Names for devices whose driver gave none: our table's, else udev's hwdb's, else the ids. */
#pragma once

#include "device/scan.h"

void names_fill(struct scan *scan);
