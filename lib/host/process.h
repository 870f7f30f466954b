/* What /proc shows the caller of one process. `root` may be NULL, and then shows nothing. */
#pragma once

#include "util/process_stat.h"

/* Whether it is `ancestor`, or was started by that through any number of others. Never of 0. */
bool process_descends_from(struct root *root, int64_t pid, int64_t ancestor);

/* Whether it has ended, even if nobody has waited for it. Of this machine. */
bool process_has_ended(int64_t pid);

/* A pidfd, or -1 with errno. */
int process_open(int64_t pid);

/* It remembers the last user, since a directory service may be slow. A zeroed one is ready. */
struct user_names {
    int64_t uid;
    char name[64];
};

/* The name, or else the number. It lasts until the next call. */
const char *user_name(int64_t uid, struct user_names *names);

/* That of its owner; NULL if it is hidden. */
const char *process_user(struct root *root, int64_t pid, struct user_names *names);

/* With spaces between the words; "" if it has none. Reading it waits for a process in state D. */
char *process_command_line(struct root *root, int64_t pid, char *buffer, size_t size);
