/* Which lines of the kernel's log bear on health: each driver's, and those of the PCI core. */
#pragma once

#include "log/kmsg.h"
#include "probe/health/care.h"

struct log_entry {
    struct kmsg_record record;
    struct log_message parsed;
    const struct care *care; /* whose line it is; NULL: the PCI core's */
};

/* Takes one line in the format of /dev/kmsg. */
bool log_parse(const char *line, struct log_entry *ret_entry);

/* False if the machine has no device that such a line could be about. */
bool log_matters(json_object *profile);
