#include "client/turns/lock_table.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "util/text.h"

/*
 * The offsets have three parts. Owners' locks start at a hash of the name, and their length is the
 * pid. A mark is one byte, at a hash and then the ticket. An entry has a slot for each pair of its
 * values: where in the slot the lock starts is the first, and its length the second.
 */
enum {
    HASH_BITS = 39,
    PID_BITS = 23,
    TICKET_BITS = 22,
    VALUE_BITS = 36,
    SLOT_BITS = 37,
    PAIRS = 4
};
#define MARKS (1LL << 62)
#define ENTRIES (MARKS + (1LL << 61))
#define LOW(value, bits) ((int64_t)((uint64_t)(value) & ((1ULL << (bits)) - 1)))

enum { PAIR_PROCESS, PAIR_MEMORY, PAIR_TIMES, PAIR_SHARING };

int lock_table_open(struct lock_table *table, const char *root_folder, struct error *error)
{
    cleanup(freep) char *resolved = root_folder ? realpath(root_folder, NULL) : NULL;

    /* Whoever has the same /dev has the same devices. A node would do better, but opening wakes. */
    const char *folder = !root_folder || streq(resolved, "/") ? "/dev" : root_folder;

    *table = (struct lock_table){ open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) };
    if (table->fd < 0)
        return error_set(error, negative_errno(),
                         "cannot open %s, whose locks record who has claimed a device: %s", folder,
                         strerror(errno));
    return 0;
}

void lock_table_close(struct lock_table *table)
{
    closep(&table->fd);
    root_free(table->live);
    *table = (struct lock_table)LOCK_TABLE_INIT;
}

struct root *lock_table_processes(struct lock_table *table)
{
    if (!table->live)
        root_open(NULL, NULL, &table->live);
    return table->live;
}

static int64_t own_pid_namespace(struct lock_table *table)
{
    struct stat status;

    if (!table->pid_namespace && stat("/proc/self/ns/pid", &status) == 0)
        table->pid_namespace = LOW(status.st_ino, 32);
    return table->pid_namespace;
}

static int set_lock(const struct lock_table *table, short type, int64_t start, int64_t length)
{
    struct flock lock = { .l_type = type, .l_start = start, .l_len = length };

    return fcntl(table->fd, F_OFD_SETLK, &lock) < 0 ? negative_errno() : 0;
}

/* Any one lock of another descriptor in the range. A `length` of 0 is to the end. */
static bool find_lock(const struct lock_table *table, int64_t start, int64_t length,
                      struct flock *ret_lock)
{
    *ret_lock = (struct flock){ .l_type = F_WRLCK, .l_start = start, .l_len = length };
    return fcntl(table->fd, F_OFD_GETLK, ret_lock) == 0 && ret_lock->l_type != F_UNLCK;
}

bool lock_table_is_empty(const struct lock_table *table)
{
    return !find_lock(table, 0, 0, &(struct flock){ 0 });
}

static int64_t slot_of(int64_t ticket, int pair)
{
    return ENTRIES + ((ticket * PAIRS + pair) << SLOT_BITS);
}

static int write_pair(const struct lock_table *table, int64_t ticket, int pair, int64_t first,
                      int64_t second)
{
    return set_lock(table, F_RDLCK, slot_of(ticket, pair) + LOW(first, VALUE_BITS),
                    LOW(second, VALUE_BITS - 1) + 1);
}

static bool read_pair(const struct lock_table *table, int64_t ticket, int pair,
                      int64_t ret_values[2])
{
    struct flock lock;

    if (!find_lock(table, slot_of(ticket, pair), 1LL << SLOT_BITS, &lock) ||
        lock.l_start < slot_of(ticket, pair))
        return false;
    ret_values[0] = LOW(lock.l_start, VALUE_BITS);
    ret_values[1] = LOW(lock.l_len - 1, VALUE_BITS);
    return true;
}

bool lock_table_has(const struct lock_table *table, int64_t ticket)
{
    return read_pair(table, ticket, PAIR_PROCESS, (int64_t[2]){ 0 });
}

/* By halving, since the kernel names any lock in a range and not the last. */
static int64_t highest_ticket(const struct lock_table *table)
{
    int64_t found = 0, none_from = 1 << TICKET_BITS;

    while (none_from - found > 1) {
        int64_t middle = found ? (found + none_from) / 2 : 1;

        if (find_lock(table, slot_of(middle, 0), 0, &(struct flock){ 0 }))
            found = middle;
        else
            none_from = middle;
    }
    return found;
}

/* A folder takes only shared locks. Of two who lock first and look second, one sees the other. */
static int take_ticket(struct lock_table *table, struct entry *entry)
{
    for (;;) {
        entry->ticket = highest_ticket(table) + 1;
        if (entry->ticket >= (1 << TICKET_BITS) - 1)
            return -EOVERFLOW;

        int r =
            write_pair(table, entry->ticket, PAIR_PROCESS, entry->pid, own_pid_namespace(table));
        if (r < 0 || !lock_table_has(table, entry->ticket))
            return r;
        set_lock(table, F_UNLCK, slot_of(entry->ticket, PAIR_PROCESS), 1LL << SLOT_BITS);
    }
}

/* The lock only grows, so a reader never finds it missing. */
void lock_table_beat(struct lock_table *table, const struct entry *entry)
{
    write_pair(table, entry->ticket, PAIR_TIMES, entry->since_usec / (int64_t)USEC_PER_SEC,
               (int64_t)(now_usec(CLOCK_MONOTONIC) / USEC_PER_SEC));
}

int lock_table_enter(struct lock_table *table, struct entry *entry)
{
    entry->pid = getpid();
    entry->since_usec = (int64_t)now_usec(CLOCK_REALTIME);

    int r = take_ticket(table, entry);
    r = r
            ?: write_pair(table, entry->ticket, PAIR_MEMORY, entry->mem_bytes / MIB,
                          entry->count * MIB + entry->mem_bytes % MIB);
    r = r
            ?: write_pair(table, entry->ticket, PAIR_SHARING, (entry->need_bytes + KIB - 1) / KIB,
                          entry->others_bytes / MIB);
    if (r == 0)
        lock_table_beat(table, entry);
    return r;
}

void lock_table_leave(struct lock_table *table)
{
    set_lock(table, F_UNLCK, 0, 0);
}

bool lock_table_read(struct lock_table *table, int64_t ticket, struct entry *ret_entry)
{
    int64_t values[PAIRS][2];

    for (int pair = 0; pair < PAIRS; pair++)
        if (!read_pair(table, ticket, pair, values[pair]))
            return false;
    *ret_entry = (struct entry){
        ticket,
        .pid = values[PAIR_PROCESS][1] == own_pid_namespace(table)
                   ? LOW(values[PAIR_PROCESS][0], PID_BITS)
                   : 0,
        .mem_bytes = LOW(values[PAIR_MEMORY][0], 27) * MIB + values[PAIR_MEMORY][1] % MIB,
        .count = values[PAIR_MEMORY][1] / MIB,
        .since_usec = values[PAIR_TIMES][0] * (int64_t)USEC_PER_SEC,
        .beat_usec = values[PAIR_TIMES][1] * (int64_t)USEC_PER_SEC,
        .need_bytes = values[PAIR_SHARING][0] * KIB,
        .others_bytes = values[PAIR_SHARING][1] * MIB,
    };
    return true;
}

static int64_t marks_of(enum mark mark, const char *name)
{
    return MARKS + (LOW(text_hash(TEXT("%d%s", mark, name)), HASH_BITS) << TICKET_BITS);
}

int lock_table_set_mark(struct lock_table *table, const struct entry *entry, enum mark mark,
                        const char *name, bool is_set)
{
    return set_lock(table, is_set ? F_RDLCK : F_UNLCK, marks_of(mark, name) + entry->ticket, 1);
}

bool lock_table_has_mark(const struct lock_table *table, enum mark mark, const char *name,
                         int64_t ticket)
{
    return find_lock(table, marks_of(mark, name) + ticket, 1, &(struct flock){ 0 });
}

int64_t lock_table_next(const struct lock_table *table, enum mark mark, const char *name,
                        int64_t after)
{
    int64_t base = marks_of(mark, name), start = base + after + 1, end = base + (1 << TICKET_BITS),
            lowest = 0;
    struct flock lock;

    /* A lock that starts before the range is some other program's. */
    while (start < end && find_lock(table, start, end - start, &lock) && lock.l_start >= start) {
        end = lock.l_start;
        lowest = end - base;
    }
    return lowest;
}

static int64_t owner_of(const char *name)
{
    return LOW(text_hash(name), HASH_BITS) << PID_BITS;
}

int lock_table_set_owner(struct lock_table *table, const char *name)
{
    return set_lock(table, F_RDLCK, owner_of(name), getpid());
}

int64_t lock_table_owner(const struct lock_table *table, const char *name)
{
    struct flock lock;

    return find_lock(table, owner_of(name), 1, &lock) && lock.l_start == owner_of(name)
               ? LOW(lock.l_len, PID_BITS)
               : 0;
}
