/* The numbers that the board gives its PCI slots, for whoever has to pull a card. */
#pragma once

#include "device/scan.h"

/* Gives each device the nearest slot on its path. It reads only the kernel's memory. */
void slots_fill(struct scan *scan);
