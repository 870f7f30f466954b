/* Which lines of the kernel's log bear on health: each driver's, and those of the PCI core. */
#pragma once

#include "log/kmsg.h"
#include "log/line.h"

struct log_entry {
    struct kmsg_record record;
    struct log_message parsed;
    const char
        *modules; /* words: the drivers whose line it is; NULL: a core's, or see parsed.module */
};

/* Takes one line in the format of /dev/kmsg. */
bool log_parse(const char *line, struct log_entry *ret_entry);
