/* The checks that any PCI device gets: its error counters, and the width of its link. */
#pragma once

#include "probe/health/care.h"

/* Also lists in the result's `ports` the bridges whose errors are this device's. */
void pcie_check(struct checkup *checkup, const struct care *care, bool is_portable);

/* Names in the result's `root_port` the topmost bridge above the device, if there is one. */
void pcie_note_root_port(struct checkup *checkup);

bool pcie_parse_log(const char *line, struct log_message *parsed);
