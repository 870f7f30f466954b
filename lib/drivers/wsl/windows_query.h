/* Asks Windows, through WSL's interop, which display and compute devices it has. */
#pragma once

#include "model/doc.h"

/* Records have class, name and pci_id. */
int windows_query(uint64_t timeout_usec, json_object *records);
int windows_devices_parse(const char *text, json_object *records);
