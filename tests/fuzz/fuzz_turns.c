/* What other users have a hand in: the locks that are claims, and their processes' files in /proc.
 */
#include <fcntl.h>
#include <stdio.h>

#include "client/context.h"
#include "client/turns/claims.h"
#include "client/turns/jobs.h"
#include "host/process.h"
#include "tests/fuzz/fuzz.h"
#include "util/file.h"

#define CARD "pci-0000:01:00.0"

enum { PLACES = 5, SLOT_BITS = 37 };

static uint64_t next_number(char **cursor)
{
    return strtoull(text_next_word(cursor) ?: "", NULL, 10);
}

static void open_table(const struct tree *tree, struct lock_table *table)
{
    require(lock_table_open(table, tree->folder, &(struct error){ "" }) == 0);
}

/* Where the locks of ticket 1 lie: its entry, its marks, and the owner's. Found by trying. */
static void find_places(const struct tree *tree, int64_t places[PLACES])
{
    cleanup(lock_table_close) struct lock_table writer = LOCK_TABLE_INIT, reader = LOCK_TABLE_INIT;
    struct entry entry = { 0 };

    open_table(tree, &writer);
    open_table(tree, &reader);
    for (int i = 0; i < PLACES; i++) {
        struct flock lock = { .l_type = F_WRLCK };

        if (i == 0)
            lock_table_enter(&writer, &entry);
        else if (i == PLACES - 1)
            lock_table_set_owner(&writer, CARD);
        else
            lock_table_set_mark(&writer, &entry, i == 1 ? MARK_HELD : MARK_WANTED,
                                i == 3 ? ANY_DEVICE : CARD, true);
        require(fcntl(reader.fd, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_RDLCK);
        places[i] = i ? lock.l_start : lock.l_start >> SLOT_BITS << SLOT_BITS;
        lock_table_leave(&writer);
    }
}

static void check_claims(struct lock_table *table, json_object *card, const struct entry *honest)
{
    cleanup(claims_clear) struct claims claims = { 0 };

    require(claims_find(table, card, &claims) == 0 && claims_have(&claims, honest));
    CLAIM_FOREACH (claim, &claims) {
        require(claim->pid >= 0 && claim->mem_bytes >= 0 && claim->count >= 0);
        require(claim->ticket != honest->ticket ||
                (claim->mem_bytes == honest->mem_bytes && claim->count == honest->count));
    }
}

static void check_jobs(struct tree *tree, json_object *profile)
{
    cleanup(doc_freep) json_object *jobs = NULL;

    require(jobs_list(&(hwprobe){ .root_folder = tree->folder }, profile, profile_devices(profile),
                      JOBS_EVERY_WAITER, &jobs) == 0);
    require(doc_find(jobs, "state", "claimed") && is_all_harmless(jobs));
    DOC_FOREACH (job, jobs)
        require(doc_int(job, "claimed_bytes") >= 0 && doc_int(job, "since_usec") >= 0);
}

/*
 * The first line is an honest claim, "BYTES COUNT". Each other is a stranger's lock, "PLACE SLOTS
 * OFFSET LENGTH". None may hide or change the claim, or put a newcomer before a waiter.
 */
FUZZ(locks)
{
    static int64_t places[PLACES];
    cleanup(tree_remove) struct tree tree = { 0 };
    cleanup(lock_table_close) struct lock_table owner = LOCK_TABLE_INIT, stranger = LOCK_TABLE_INIT,
                                                reader = LOCK_TABLE_INIT;
    cleanup(doc_freep) json_object *profile =
        json_tokener_parse("{'accelerators': [{'id': '" CARD "', 'mem_bytes': 8000000000}]}");
    json_object *card = doc_at(profile_devices(profile), 0);
    char *line = text_next_line(&text) ?: (char[]){ "" };
    struct entry honest = { 0 }, newcomer = { 0 }, waiter;

    tree_make((char[]){ "\n@ proc/cpuinfo" }, &tree);
    if (!places[0])
        find_places(&tree, places);
    open_table(&tree, &owner);
    open_table(&tree, &stranger);
    open_table(&tree, &reader);
    honest.mem_bytes = (int64_t)(next_number(&line) % (1ULL << 47));
    honest.count = (int64_t)(next_number(&line) % (LIMIT_ACCELERATORS + 1));
    require(lock_table_enter(&owner, &honest) == 0 && claims_add_own(&owner, &honest, card) == 0);

    while ((line = text_next_line(&text))) {
        uint64_t start = (uint64_t)places[next_number(&line) % PLACES];

        start += next_number(&line) << SLOT_BITS;
        start += next_number(&line);
        fcntl(stranger.fd, F_OFD_SETLK,
              &(struct flock){ F_RDLCK, .l_start = (off_t)start, (off_t)next_number(&line) });
    }
    check_claims(&reader, card, &honest);
    check_jobs(&tree, profile);

    int r = lock_table_enter(&reader, &newcomer);
    require(r == -EOVERFLOW || (r == 0 && newcomer.ticket > honest.ticket));
    TICKET_FOREACH (ticket, &reader, MARK_WANTED, ANY_DEVICE)
        require(r < 0 || !waiter_read_if_running(&reader, ticket, &waiter) ||
                ticket < newcomer.ticket);
}

static void put_file(const struct tree *tree, const char *name, const char *data, size_t size)
{
    cleanup(closep) int fd = open(TEXT("%s/proc/7/%s", tree->folder, name),
                                  O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

    require(file_write_fd(fd, data, size) == 0);
}

/* The input is each of a process's files, and then its name, which must not pass for its fields. */
FUZZ(process)
{
    cleanup(tree_remove) struct tree tree = { 0 };
    const char *named =
        TEXT("7 (%.64s) S 5 7 7 0 -1 0 0 0 0 0 300 100 0 0 20 0 1 0 900 4096 11 0\n", text);
    struct process_stat stat;
    char line[64];

    tree_make((char[]){ "\n@ proc/cpuinfo\n@ proc/7/stat" }, &tree);
    put_file(&tree, "stat", text, size);
    put_file(&tree, "status", text, size);
    put_file(&tree, "cmdline", text, size);
    if (process_read_stat(tree.root, 7, &stat))
        require(stat.ram_bytes >= 0 && stat.cpu_usec >= 0 && stat.start_usec >= 0 &&
                process_descends_from(tree.root, 7, stat.parent) == (stat.parent > 0));
    require(!process_user(tree.root, 7, &(struct user_names){ 0 }) || strstr(text, "Uid"));
    require(!strpbrk(process_command_line(tree.root, 7, line, sizeof line), "\t\n"));

    put_file(&tree, "stat", named, strlen(named));
    require(process_read_stat(tree.root, 7, &stat) && stat.state == 'S' && stat.parent == 5 &&
            stat.ram_bytes == 11 * sysconf(_SC_PAGESIZE));
}
