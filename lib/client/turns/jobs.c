#include "client/turns/jobs.h"

#include "client/context.h"
#include "client/readings.h"
#include "client/record.h"
#include "client/turns/claims.h"
#include "host/process.h"
#include "model/classify.h"
#include "model/instances.h"

enum { LONGEST_COMMAND_LINE = 4096 };

/* A driver keeps some memory for itself. */
#define LEAST_UNOWNED_BYTES (64 * MIB)

struct listing {
    unsigned flags;
    struct root *root;       /* has the devices' processes; may be NULL */
    struct lock_table table; /* its `fd` is -1 if it is empty */
    struct user_names users;
    json_object *rows, *by_key;
};

static void listing_clear(struct listing *listing)
{
    lock_table_close(&listing->table);
    root_free(listing->root);
    json_object_put(listing->rows);
    json_object_put(listing->by_key);
}

static int add_to(json_object *row, const char *key, json_object *from)
{
    return doc_get(from, key) ? doc_set_int(row, key, doc_int(row, key) + doc_int(from, key)) : 0;
}

/* A process that is stuck in its driver would keep the reader of its command line waiting. */
static int describe(struct listing *listing, struct root *root, int64_t pid, json_object *row)
{
    char line[LONGEST_COMMAND_LINE] = "";
    struct process_stat stat = { 0 };
    bool has_stat = process_read_stat(root, pid, &stat);
    int64_t boot_usec = (int64_t)(now_usec(CLOCK_REALTIME) - now_usec(CLOCK_BOOTTIME));
    const char *command =
        stat.state == 'D' ? "" : process_command_line(root, pid, line, sizeof line);
    int r = doc_set_int(row, "pid", pid)
                ?: doc_set_known_string(row, "user", process_user(root, pid, &listing->users))
                ?: doc_set_known_string(row, "command_line", command);

    if (r < 0 || !has_stat)
        return r;
    return doc_set_int(row, "since_usec", boot_usec + stat.start_usec)
               ?: doc_set_int(row, "cpu_usec", stat.cpu_usec)
               ?: doc_set_int(row, "ram_bytes", stat.ram_bytes)
               ?: doc_set_bool(row, "stopped", stat.state == 'T');
}

/* The row under `key`, which is made if there is none. NULL without memory. */
static json_object *find_row(struct listing *listing, const char *key, const char *state,
                             bool *ret_is_new)
{
    json_object *row = doc_get(listing->by_key, key);

    if (!(*ret_is_new = !row))
        return row;
    row = json_object_new_object();
    return doc_append(listing->rows, row) < 0 ||
                   doc_set(listing->by_key, key, json_object_get(row)) < 0 ||
                   doc_set_string(row, "state", state) < 0 ||
                   doc_set(row, "devices", json_object_new_array()) < 0
               ? NULL
               : row;
}

static int add_device(json_object *row, const char *id)
{
    return doc_lists(row, "devices", id) ? 0 : doc_append_to(row, "devices", doc_new_string(id));
}

/* It names its process only if /proc would. */
static json_object *row_of_entry(struct listing *listing, const struct entry *entry,
                                 const char *state)
{
    struct root *live = lock_table_processes(&listing->table);
    bool is_new;
    json_object *row =
        find_row(listing, TEXT("%" PRId64 "/%" PRId64, entry->ticket, entry->pid), state, &is_new);

    if (!row || !is_new)
        return row;
    if (entry->pid && process_read_stat(live, entry->pid, &(struct process_stat){ 0 }) &&
        describe(listing, live, entry->pid, row) < 0)
        return NULL;
    return doc_set_known_int(row, "since_usec", entry->since_usec) < 0 ? NULL : row;
}

static int add_claim(struct listing *listing, const struct entry *claim, json_object *part)
{
    json_object *row = row_of_entry(listing, claim, "claimed");

    return add_device(row, record_id(part))
               ?: doc_set_known_int(row, "claimed_bytes",
                                    doc_int(row, "claimed_bytes") +
                                        (claim->mem_bytes ?: accelerator_memory(part)));
}

static const struct entry *find_claim(const struct listing *listing, const struct claims *claims,
                                      int64_t pid)
{
    CLAIM_FOREACH (claim, claims)
        if (process_descends_from(listing->root, pid, claim->pid))
            return claim;
    return NULL;
}

static json_object *row_of_process(struct listing *listing, const struct entry *claim,
                                   json_object *process)
{
    int64_t pid = doc_int(process, "pid");
    json_object *claims_row = claim ? row_of_entry(listing, claim, "claimed") : NULL;
    bool is_new;

    if (claim && (claim->pid == pid || !(listing->flags & JOBS_BY_PROCESS)))
        return doc_set_string(claims_row, "state", "running") < 0 ? NULL : claims_row;

    json_object *row = find_row(listing, TEXT("%" PRId64, pid), "running", &is_new);
    return row && is_new && describe(listing, listing->root, pid, row) < 0 ? NULL : row;
}

static int add_process(struct listing *listing, const struct claims *claims, json_object *process,
                       const char *id)
{
    static const char *const names[] = { "command", "unit", "container", "user" };
    json_object *row =
        row_of_process(listing, find_claim(listing, claims, doc_int(process, "pid")), process);
    int r = add_to(row, "mem_bytes", process) ?: add_to(row, "busy_percent", process);

    FOREACH (name, names)
        if (!doc_get(row, *name))
            keep_error(&r, doc_set_known_string(row, *name, doc_string(process, *name)));
    if (!accelerator_instances(process))
        return r ?: add_device(row, id);
    DOC_FOREACH (share, accelerator_instances(process))
        keep_error(&r, add_device(row, TEXT("%s/%" PRId64, id, doc_int(share, "index"))));
    return r;
}

static int add_unowned(struct listing *listing, json_object *card, int64_t bytes)
{
    bool is_new;

    if (bytes < MAX(LEAST_UNOWNED_BYTES, doc_int(card, "mem_bytes") / 100))
        return 0;

    json_object *row = find_row(listing, record_id(card), "running", &is_new);
    int r = add_device(row, record_id(card));
    r = r ?: doc_set_int(row, "mem_bytes", bytes);
    return r ?: doc_set_bool(row, "unowned", true);
}

static int add_claims(struct listing *listing, json_object *card, struct claims *all)
{
    cleanup(doc_freep) json_object *parts = accelerator_divide(card);
    int r = parts ? claims_find(&listing->table, card, all) : -ENOMEM;

    DOC_FOREACH (part, parts) {
        cleanup(claims_clear) struct claims claims = { 0 };

        r = r ?: claims_find(&listing->table, part, &claims);
        CLAIM_FOREACH (claim, &claims)
            r = r ?: add_claim(listing, claim, part);
    }
    return r;
}

/* Drivers tell the pids of processes that /proc hides, and of those outside this container. */
static int add_card(struct listing *listing, json_object *card, json_object *reading)
{
    cleanup(claims_clear) struct claims claims = { 0 };
    int64_t unowned = doc_int(reading, "mem_used_bytes");
    int r = listing->table.fd >= 0 ? add_claims(listing, card, &claims) : 0;

    DOC_FOREACH (process, doc_get(reading, "processes")) {
        if (!doc_get(process, "command"))
            continue;
        r = r ?: add_process(listing, &claims, process, record_id(card));
        unowned -= doc_int(process, "mem_bytes");
    }
    return r ?: add_unowned(listing, card, unowned);
}

static int add_waiter(struct listing *listing, const struct entry *waiter, json_object *parts)
{
    cleanup(doc_freep) json_object *ids = json_object_new_array();
    int r = 0;

    DOC_FOREACH (part, parts)
        if (lock_table_has_mark(&listing->table, MARK_WANTED, claim_name(part), waiter->ticket))
            keep_error(&r, doc_append(ids, doc_new_string(record_id(part))));
    if (r < 0 || (!doc_length(ids) && !(listing->flags & JOBS_EVERY_WAITER)))
        return r;

    json_object *row = row_of_entry(listing, waiter, "waiting");
    return doc_set(row, "devices", steal(ids)) ?: doc_set_int(row, "count", waiter->count)
               ?: doc_set_known_int(row, "claimed_bytes", waiter->mem_bytes * waiter->count);
}

static int add_waiters(struct listing *listing, json_object *cards)
{
    cleanup(doc_freep) json_object *parts = accelerators_divide(cards);
    struct entry waiter;
    int r = parts ? 0 : -ENOMEM;

    TICKET_FOREACH (ticket, &listing->table, MARK_WANTED, ANY_DEVICE)
        if (r == 0 && lock_table_read(&listing->table, ticket, &waiter))
            r = add_waiter(listing, &waiter, parts);
    return r;
}

int jobs_list(hwprobe *context, json_object *profile, json_object *readings, unsigned flags,
              json_object **ret_jobs)
{
    cleanup(listing_clear) struct listing listing = { flags, .table = LOCK_TABLE_INIT,
                                                      .rows = json_object_new_array(),
                                                      .by_key = json_object_new_object() };
    cleanup(doc_freep) json_object *cards = json_object_new_array();
    int r = listing.rows ? 0 : -ENOMEM;

    root_open(context->root_folder, NULL, &listing.root);
    if (profile_is_override(profile) ||
        lock_table_open(&listing.table, context->root_folder, NULL) < 0 ||
        lock_table_is_empty(&listing.table))
        lock_table_close(&listing.table);

    DOC_FOREACH (reading, readings) {
        json_object *card = records_match(profile_devices(profile), reading);

        r = r ?: doc_append(cards, json_object_get(card)) ?: add_card(&listing, card, reading);
    }
    if (r == 0 && listing.table.fd >= 0)
        r = add_waiters(&listing, cards);
    if (r == 0)
        *ret_jobs = steal(listing.rows);
    return r;
}

int hwprobe_get_jobs(hwprobe *probe, const hwprobe_record *profile, hwprobe_record **ret_jobs)
{
    cleanup(doc_freep) json_object *readings = NULL;
    json_object *jobs = NULL;

    context_begin(probe);
    int r = readings_take(probe, record_doc(profile), HWPROBE_READ_PROCESSES, &readings)
                ?: jobs_list(probe, record_doc(profile), readings, JOBS_EVERY_WAITER, &jobs);
    return r < 0 ? context_end(probe, r) : context_end_with_list(probe, "jobs", jobs, ret_jobs);
}
