/* The address of a function on the PCI bus. */
#pragma once

#include "util/base.h"

#define PCI_FOLDER "/sys/bus/pci/devices"

/* Any spelling of one ("00000000:2A:00.0") as the kernel's. False if it is none. */
bool bus_id_parse(const char *text, char ret_bus_id[32]);

/* Whether two addresses, in the kernel's spelling, are functions of one device. */
bool bus_id_same_slot(const char *bus_id, const char *other);
