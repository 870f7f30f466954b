#include "cli/run/queue.h"

#include "cli/run/wakeup.h"

static bool is_earlier(const struct job *job, int64_t ticket)
{
    return !job->waiter.ticket || ticket < job->waiter.ticket;
}

/* One who needs no more than this job comes first in any case: it can use what this one can. */
static bool could_use(const struct entry *waiter, const struct job *job, const struct offer *offer)
{
    if (!job->shares || (waiter->need_bytes && waiter->need_bytes <= job->need_bytes + KIB))
        return true;
    return waiter->need_bytes ? offer->occupancy.room_later >= waiter->need_bytes
                              : !offer->occupancy.has_outsider || !job->need_bytes;
}

bool queue_has_earlier(struct job *job, const struct offer *offer)
{
    struct entry waiter;

    TICKET_FOREACH (ticket, &job->table, MARK_WANTED, claim_name(offer->device)) {
        if (!is_earlier(job, ticket))
            break;
        if (waiter_read_if_running(&job->table, ticket, &waiter) && could_use(&waiter, job, offer))
            return true;
    }
    return false;
}

static bool wants_the_same(const struct job *job, int64_t ticket)
{
    OFFER_FOREACH (offer, &job->offers)
        if (job_standing(job, offer) != STANDING_UNFIT &&
            lock_table_has_mark(&job->table, MARK_WANTED, claim_name(offer->device), ticket))
            return true;
    return false;
}

size_t queue_count_ahead(struct job *job)
{
    size_t count = 0;

    TICKET_FOREACH (ticket, &job->table, MARK_WANTED, ANY_DEVICE)
        count += is_earlier(job, ticket) && wants_the_same(job, ticket) &&
                 waiter_read_if_running(&job->table, ticket, &(struct entry){ 0 });
    return count;
}

int64_t queue_ahead_on_all(struct job *job)
{
    int64_t ticket = lock_table_next(&job->table, MARK_WANTED, ANY_DEVICE, 0);
    struct entry first;

    if (!ticket || !is_earlier(job, ticket) || !waiter_read_if_running(&job->table, ticket, &first))
        return 0;
    OFFER_FOREACH (offer, &job->offers)
        if (job_standing(job, offer) != STANDING_UNFIT &&
            (!could_use(&first, job, offer) ||
             !lock_table_has_mark(&job->table, MARK_WANTED, claim_name(offer->device), ticket)))
            return 0;
    return ticket;
}

uint64_t queue_most_ahead(const struct job *job)
{
    int64_t first = lock_table_next(&job->table, MARK_WANTED, ANY_DEVICE, 0);

    return first && is_earlier(job, first) ? (uint64_t)(job->waiter.ticket - first) : 0;
}

void queue_leave(struct job *job)
{
    cleanup(strv_clear) struct strv names = { 0 };

    if (!job->waiter.ticket)
        return;
    lock_table_leave(&job->table);
    OFFER_FOREACH (offer, &job->offers)
        strv_add(&names, claim_name(offer->device));
    wakeup_send(&job->table, &names);
}
