#include "cli/run/waiter.h"

#include <poll.h>

#include "cli/profile_watch.h"
#include "cli/run/queue.h"
#include "cli/run/wakeup.h"
#include "host/process.h"
#include "model/classify.h"

/* How often the first waiter for a device checks its claims, in case no wakeup comes. */
#define CLAIM_POLL_USEC (80 * USEC_PER_MSEC)

/* How often a waiter shows that it runs, and looks whether those ahead still do. */
#define NEAR_TICK_USEC USEC_PER_SEC
#define FAR_TICK_USEC (8 * USEC_PER_SEC)
enum { NEAR_THE_FRONT = 4 };

/* A look at the hardware costs most, and keeps a card awake. Those further back look less often. */
#define LOOK_USEC USEC_PER_SEC
enum { SELDOM = 10, MOST_BACKOFF = 100 };

struct waiting {
    struct job *job;
    struct profile_watch changes;
    int wakeup_fd;
    struct strv marked;       /* the names of the devices that it wants */
    size_t first_for;         /* how many of those nobody earlier could use */
    struct claims in_the_way; /* on those */
    int64_t leader;           /* see queue_ahead_on_all() */
    uint64_t depth;           /* 0 if it is first for a device; else no fewer than are ahead */
    bool is_retrying;
    bool needs_looks; /* only a look at the hardware can show that it may start */
};

static void waiting_clear(struct waiting *waiting)
{
    profile_watch_clear(&waiting->changes);
    closep(&waiting->wakeup_fd);
    strv_clear(&waiting->marked);
    claims_clear(&waiting->in_the_way);
}

static int mark_wanted(struct waiting *waiting)
{
    struct job *job = waiting->job;
    cleanup(strv_clear) struct strv before = waiting->marked;
    int r = 0;

    /* One who could not start even with every device to itself holds none back. */
    bool could_start = job_count(job, STANDING_TAKEN) >= job->count;

    waiting->marked = (struct strv){ 0 };
    OFFER_FOREACH (offer, &job->offers)
        if (could_start && job_standing(job, offer) != STANDING_UNFIT)
            keep_error(&r, strv_add(&waiting->marked, claim_name(offer->device)));
    STRV_FOREACH (name, &waiting->marked)
        if (!strv_contains(&before, name))
            keep_error(&r, lock_table_set_mark(&job->table, &job->waiter, MARK_WANTED, name, true));
    STRV_FOREACH (name, &before)
        if (!strv_contains(&waiting->marked, name))
            lock_table_set_mark(&job->table, &job->waiter, MARK_WANTED, name, false);
    return r;
}

/* Returns whether it is first for more or fewer devices than before. */
static bool find_place(struct waiting *waiting)
{
    struct job *job = waiting->job;
    size_t before = waiting->first_for;

    waiting->first_for = 0;
    waiting->needs_looks = !waiting->marked.count;
    claims_clear(&waiting->in_the_way);
    waiting->depth = queue_most_ahead(job);
    waiting->leader = waiting->marked.count ? queue_ahead_on_all(job) : 0;
    if (!waiting->marked.count || waiting->leader)
        return before;

    OFFER_FOREACH (offer, &job->offers) {
        const struct occupancy *occupancy = &offer->occupancy;

        /* A reading may be all that rules it out. */
        if (job_standing(job, offer) == STANDING_UNFIT) {
            waiting->needs_looks |=
                job->selector.needs & NEEDS_UNANNOUNCED && !occupancy->is_claimed;
            continue;
        }
        if (queue_has_earlier(job, offer))
            continue;
        waiting->first_for++;
        waiting->depth = 0;
        waiting->needs_looks |= job_standing(job, offer) == STANDING_TAKEN &&
                                !occupancy->is_claimed_whole &&
                                (!occupancy->is_claimed || occupancy->has_outsider);
        CLAIM_FOREACH (claim, &offer->claims) {
            waiting->needs_looks |= !claim->ticket;
            claims_add(&waiting->in_the_way, claim);
        }
    }
    return waiting->first_for != before;
}

static bool a_claim_has_ended(const struct waiting *waiting)
{
    CLAIM_FOREACH (claim, &waiting->in_the_way)
        if (claim->ticket && !lock_table_has(&waiting->job->table, claim->ticket))
            return true;
    return false;
}

/* Each question to the table walks through all of its locks, so most ticks ask only this. */
static bool leader_still_waits(const struct waiting *waiting)
{
    return waiting->leader &&
           waiter_read_if_running(&waiting->job->table, waiting->leader, &(struct entry){ 0 });
}

static uint64_t next_look(const struct waiting *waiting)
{
    const struct profile_watch *changes = &waiting->changes;
    uint64_t place = MIN(waiting->depth + 1, (uint64_t)MOST_BACKOFF);
    uint64_t pause = LOOK_USEC * (waiting->needs_looks ? 1 : SELDOM) *
                     MIN(place * place, (uint64_t)MOST_BACKOFF);

    return MAX(now_usec(CLOCK_MONOTONIC) + pause,
               changes->daemon_runs ? 0 : changes->daemon_due_back);
}

/* 1 if the profile may have changed. */
static int sleep_until(struct waiting *waiting, uint64_t due)
{
    struct profile_watch *changes = &waiting->changes;
    uint64_t now = now_usec(CLOCK_MONOTONIC);
    struct pollfd fds[] = {
        { changes->watch ? hwprobe_watch_fd(changes->watch) : -1, POLLIN },
        { changes->nodes.fd, POLLIN },
        { waiting->wakeup_fd, POLLIN },
    };

    if (waiting->in_the_way.count)
        due = MIN(due, now + CLAIM_POLL_USEC);
    poll(fds, ELEMENTS(fds), due > now ? (int)((due - now) / USEC_PER_MSEC + 1) : 0);
    return fds[0].revents || fds[1].revents ? profile_watch_read(changes) : 0;
}

/* 1 when another look may go better, 0 at the deadline. */
static int await_change(struct waiting *waiting, uint64_t deadline)
{
    struct job *job = waiting->job;
    uint64_t tick = 0, now;

    /* Whoever was ahead may have left since the look, and sent its wakeup before this one's marks
     * were set. */
    find_place(waiting);
    if (job_count(job, STANDING_PROMISED) >= job->count && waiting->first_for >= job->count &&
        !waiting->is_retrying)
        return waiting->is_retrying = true;
    waiting->is_retrying = false;

    for (uint64_t look = next_look(waiting); (now = now_usec(CLOCK_MONOTONIC)) < deadline;) {
        bool was_woken = wakeup_receive(waiting->wakeup_fd);

        if (was_woken || now >= tick) {
            lock_table_beat(&job->table, &job->waiter);
            if ((was_woken || (tick && !leader_still_waits(waiting))) &&
                (find_place(waiting) || was_woken) && waiting->first_for)
                return 1;
            tick = now + (waiting->depth < NEAR_THE_FRONT ? NEAR_TICK_USEC : FAR_TICK_USEC);
        }
        if (now >= look || a_claim_has_ended(waiting))
            return 1;

        int r = sleep_until(waiting, MIN(MIN(look, tick), deadline));
        if (r != 0)
            return r;
    }
    return 0;
}

/* A `run` inside another sees only that one's devices, and would wait for its own end. */
static bool waits_for_itself(struct job *job)
{
    size_t own = 0;

    OFFER_FOREACH (offer, &job->offers) {
        int64_t own_bytes = 0;

        CLAIM_FOREACH (claim, &offer->claims)
            if (process_descends_from(lock_table_processes(&job->table), getpid(), claim->pid))
                own_bytes += claim->mem_bytes ?: accelerator_memory(offer->device) + 1;
        own += own_bytes && job_standing(job, offer) != STANDING_UNFIT &&
               (!job->mem_bytes || own_bytes + job->mem_bytes > accelerator_memory(offer->device));
    }
    return own && job_count(job, STANDING_TAKEN) - own < job->count;
}

int job_wait_and_claim(struct cli *cli, struct job *job, uint64_t deadline)
{
    cleanup(waiting_clear) struct waiting waiting = { job, PROFILE_WATCH_INIT, -1 };
    struct error words;

    job->waiter = (struct entry){ .mem_bytes = job->mem_bytes,
                                  .count = (int64_t)job->count,
                                  .need_bytes = job->need_bytes };
    int r = lock_table_enter(&job->table, &job->waiter);
    if (r < 0)
        return error_set(&cli->error, r, "cannot join the queue: %s", strerror(-r));
    waiting.wakeup_fd = wakeup_open(&job->table, job->waiter.ticket);
    if ((r = job_claim(cli, job)) != 0)
        return r;
    if (waits_for_itself(job))
        return error_set(&cli->error, -EDEADLK,
                         "%s, which this command is a part of, so it would wait for ever",
                         job_describe_lack(job, &words));

    r = lock_table_set_mark(&job->table, &job->waiter, MARK_WANTED, ANY_DEVICE, true);
    r = r ?: mark_wanted(&waiting) ?: profile_watch_start(cli, &waiting.changes);
    if (r < 0)
        return r;
    cli_say("waiting, since %s", job_describe_lack(job, &words));
    while ((r = await_change(&waiting, deadline)) > 0 &&
           (r = job_claim(cli, job) ?: mark_wanted(&waiting)) == 0)
        continue;
    return r;
}
