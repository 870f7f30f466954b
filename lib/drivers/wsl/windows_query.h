/* Asks Windows, through WSL's interop, which display and compute devices it has. */
#pragma once

#include "probe/context.h"

/* Records have class, name and pci_id. */
int windows_query(const struct probe *probe, json_object *records);
int windows_devices_parse(const char *text, json_object *records);
