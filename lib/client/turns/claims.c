#include "client/turns/claims.h"

#include "host/process.h"
#include "model/instances.h"
#include "util/text.h"

/* A scheduler names a MIG instance by its UUID, also to a caller whose profile does not list it. */
const char *claim_name(json_object *device)
{
    const char *given = json_object_get_string(doc_at(doc_get(device, "runtime_names"), 0)) ?: "";
    const char *name = doc_get(device, "instance") ? doc_string(device, "uuid") : given;

    return startswith(name, "MIG-") ? name : record_id(device);
}

void claims_clear(struct claims *claims)
{
    free(claims->items);
    *claims = (struct claims){ 0 };
}

bool claims_have(const struct claims *claims, const struct entry *claim)
{
    CLAIM_FOREACH (other, claims)
        if (other->ticket == claim->ticket && other->pid == claim->pid)
            return true;
    return false;
}

int claims_add(struct claims *claims, const struct entry *claim)
{
    if (claims_have(claims, claim))
        return 0;

    int r = array_grow(&claims->items, claims->count, sizeof *claim);
    if (r == 0)
        claims->items[claims->count++] = *claim;
    return r;
}

static int add_marked(struct lock_table *table, enum mark mark, const char *name,
                      struct claims *claims)
{
    /* Read first: an entry's own such lock comes after its marks, and goes together with them. */
    int64_t owner = mark == MARK_HELD ? lock_table_owner(table, name) : 0;
    struct entry claim;
    int r = 0;

    TICKET_FOREACH (ticket, table, mark, name) {
        owner = 0;

        /* The holder of a claim lets go a moment after its command has ended. */
        if (lock_table_read(table, ticket, &claim) && !(claim.pid && process_has_ended(claim.pid)))
            keep_error(&r, claims_add(claims, &claim));
    }
    return r == 0 && owner && lock_table_owner(table, name) == owner
               ? claims_add(claims, &(struct entry){ .pid = owner, .count = 1 })
               : r;
}

int claims_find(struct lock_table *table, json_object *device, struct claims *claims)
{
    const char *name = claim_name(device), *card = part_card_id(device);

    return add_marked(table, MARK_HELD, name, claims)
               ?: add_marked(table, streq(name, card) ? MARK_INSTANCE_HELD : MARK_HELD, card,
                             claims);
}

int claims_add_own(struct lock_table *table, const struct entry *entry, json_object *device)
{
    const char *name = claim_name(device), *card = part_card_id(device);
    int r = lock_table_set_mark(table, entry, MARK_HELD, name, true);

    if (r == 0 && !streq(name, card))
        r = lock_table_set_mark(table, entry, MARK_INSTANCE_HELD, card, true);
    return r < 0 || entry->mem_bytes ? r : lock_table_set_owner(table, name);
}

bool waiter_read_if_running(struct lock_table *table, int64_t ticket, struct entry *ret_waiter)
{
    struct process_stat stat;

    if (!lock_table_read(table, ticket, ret_waiter) ||
        ret_waiter->beat_usec + (int64_t)WAITER_SILENCE_USEC < (int64_t)now_usec(CLOCK_MONOTONIC))
        return false;
    return !ret_waiter->pid ||
           !process_read_stat(lock_table_processes(table), ret_waiter->pid, &stat) ||
           stat.state != 'T';
}
