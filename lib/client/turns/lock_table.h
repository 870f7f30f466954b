/*
 * Claims and waiters, written as locks on byte ranges of a folder. Any user who can read the folder
 * can take such a lock, no file is made that could be left behind or be another's, and the kernel
 * drops a descriptor's locks when its last copy is closed. A descriptor does not see its own.
 *
 * A claim or a waiter is an entry. Its ticket gives the order of arrival, and its marks put that
 * ticket under the names of devices.
 */
#pragma once

#include "util/error.h"
#include "util/root.h"

struct lock_table {
    int fd;
    struct root *live; /* for the entries' processes; NULL until one is read, or without /proc */
    int64_t pid_namespace;
};

#define LOCK_TABLE_INIT                                                                            \
    {                                                                                              \
        .fd = -1                                                                                   \
    }

struct entry {
    int64_t ticket;       /* from 1; 0 for a claim that has only lock_table_set_owner()'s lock */
    int64_t pid;          /* 0 if it is in another pid namespace */
    int64_t mem_bytes;    /* of each device; 0 for all of it */
    int64_t count;        /* of devices */
    int64_t since_usec;   /* in whole seconds */
    int64_t beat_usec;    /* when a waiter last showed that it runs, on CLOCK_MONOTONIC */
    int64_t need_bytes;   /* of a waiter: the free memory that it needs; 0 if it will not share */
    int64_t others_bytes; /* of a claim: what others used of its devices when it was made */
};

enum mark { MARK_WANTED, MARK_HELD, MARK_INSTANCE_HELD };

/* Of a snapshot's folder; with NULL, of the live machine. Close it also after a failure. */
int lock_table_open(struct lock_table *table, const char *root_folder, struct error *error);
void lock_table_close(struct lock_table *table);
bool lock_table_is_empty(const struct lock_table *table);
struct root *lock_table_processes(struct lock_table *table);

/* Writes this process's entry, one for a descriptor, and sets its ticket, pid and times. */
int lock_table_enter(struct lock_table *table, struct entry *entry);
int lock_table_set_mark(struct lock_table *table, const struct entry *entry, enum mark mark,
                        const char *name, bool is_set);
void lock_table_leave(struct lock_table *table);
void lock_table_beat(struct lock_table *table, const struct entry *entry);

bool lock_table_has_mark(const struct lock_table *table, enum mark mark, const char *name,
                         int64_t ticket);

/* The lowest ticket with this mark that is above `after`; or 0. */
int64_t lock_table_next(const struct lock_table *table, enum mark mark, const char *name,
                        int64_t after);

#define TICKET_FOREACH(ticket, table, mark, name)                                                  \
    for (int64_t(ticket) = 0; ((ticket) = lock_table_next(table, mark, name, ticket));)

/* False if the entry has gone. */
bool lock_table_has(const struct lock_table *table, int64_t ticket);
bool lock_table_read(struct lock_table *table, int64_t ticket, struct entry *ret_entry);

/* A claim on all of a device is also one lock with its pid, which is all that release 0.2 takes. */
int lock_table_set_owner(struct lock_table *table, const char *name);
int64_t lock_table_owner(const struct lock_table *table, const char *name);
