/* Notices accelerator nodes come and go in /dev. Some are made by mknod, with no uevent. */
#pragma once

#include "util/base.h"

struct dev_watch {
    int fd;           /* readable when there is something for dev_watch_read() */
    const char *root; /* a snapshot's folder, or "" */
    uint32_t events;
};

/* `root` may be NULL, and must outlive the watch. `permissions`: also when a node's change. */
int dev_watch_open(const char *root, bool permissions, struct dev_watch *watch);

/* Empties the queue. True if anything in it was about an accelerator. */
bool dev_watch_read(const struct dev_watch *watch);
