/*
 * The process that holds a command's claims. The command cannot hold them itself: it may close
 * what it inherits, or hand it to children that outlive it.
 */
#pragma once

#include <sys/types.h>

#include "util/base.h"

/* Keeps a copy of `fd` open until this process has ended, whatever program it becomes. */
int claim_holder_start(int fd);

/* Whether the process has ended, so that the holder of its claim is about to let go. */
bool process_has_ended(pid_t pid);

/* Whether it is this process or one above it. */
bool process_is_ancestor(pid_t pid);
