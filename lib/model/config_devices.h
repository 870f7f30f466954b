/* The ways in which tools print a device, for IgnoreDevices. */
#pragma once

#include <stdbool.h>

#include "util/base.h"

/*
 * The pattern as a profile spells it, if it is a PCI address or id as lspci, nvidia-smi, lshw,
 * libvirt, Mesa, Xorg or sysfs gives it. Otherwise NULL.
 */
const char *config_device_spelling(char *buffer, size_t size, const char *pattern);

/* Whether `written` is some spelling of a device's id, bus id, PCI id or UUID. "" is no name. */
bool device_name_is(const char *written, const char *name);
