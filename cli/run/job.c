#include "cli/run/job.h"

#include "cli/profile_watch.h"
#include "cli/run/claim_holder.h"
#include "cli/run/claims.h"
#include "cli/run/pick.h"
#include "model/selector.h"
#include "util/number.h"

/* The end of a claim sends no event, but looking costs one system call. */
#define CLAIM_POLL_USEC (100 * USEC_PER_MSEC)
#define LOOK_USEC USEC_PER_SEC
#define LET_GO_USEC USEC_PER_SEC

enum { MOST_COLLISIONS = 100 };

void job_clear(struct job *job)
{
    terms_clear(&job->selector);
    closep(&job->claims);
    candidates_clear(&job->candidates);
    json_object_put(job->unclaimed);
    json_object_put(job->chosen);
}

int job_read(struct cli *cli, size_t words, struct job *job)
{
    const char *count = cli_option(cli, "count") ?: "1";
    char selector[LIMIT_CONDITION + 2] = "";
    int64_t number;

    if (parse_int(count, &number) < 0 || number < 1 || number > LIMIT_ACCELERATORS)
        return error_set(&cli->error, -EINVAL,
                         "--count is a number of devices from 1 to %d, not \"%s\"",
                         LIMIT_ACCELERATORS, count);
    job->count = (size_t)number;
    for (size_t i = 0; i < words; i++)
        text_append(selector, sizeof selector, " ", cli->arguments.items[i]);

    int r = words ? selector_parse(selector, &cli->error, &job->selector) : 0;
    if (r < 0)
        return r;
    job->claims = claims_open(cli_option(cli, "root"), &cli->error);
    return MIN(job->claims, 0);
}

static pid_t holder_of(const struct job *job, json_object *device)
{
    return claims_holder(job->claims, candidates_claim_name(device));
}

/* The holder of a claim lets go a moment after its command has ended, and the next `run` may be
 * quicker. */
static void await_claim_holders(const struct job *job)
{
    uint64_t deadline = now_usec(CLOCK_MONOTONIC) + LET_GO_USEC;

    DOC_FOREACH (device, job->candidates.devices)
        for (pid_t holder; (holder = holder_of(job, device)) && process_has_ended(holder) &&
                           now_usec(CLOCK_MONOTONIC) < deadline;)
            usleep(1000);
}

static int list_unclaimed(struct job *job)
{
    int r = 0;

    doc_replace(&job->unclaimed, json_object_new_array());
    DOC_FOREACH (device, job->candidates.devices)
        if (!holder_of(job, device))
            keep_error(&r, doc_append(job->unclaimed, json_object_get(device)));
    return r;
}

/* -ENODEV if there are too few. */
static int choose_among(struct job *job, json_object *devices)
{
    doc_replace(&job->chosen, NULL);
    if (doc_length(devices) < job->count)
        return -ENODEV;
    return pick_devices(devices, job->candidates.readings, job->count, &job->chosen);
}

/* All or none, so that nobody waits while holding what another waits for. */
static int claim_once(struct job *job)
{
    claims_begin_turn(job->claims);

    int r = list_unclaimed(job) ?: choose_among(job, job->unclaimed);
    DOC_FOREACH (device, job->chosen)
        r = r ?: claims_take(job->claims, candidates_claim_name(device));
    if (r < 0)
        claims_drop(job->claims);
    claims_end_turn(job->claims);
    return r;
}

int job_claim(struct cli *cli, struct job *job)
{
    int r = candidates_list(cli, &job->selector, &job->candidates);
    if (r < 0)
        return r;

    await_claim_holders(job);
    for (int tries = 0; (r = claim_once(job)) == -EBUSY && tries < MOST_COLLISIONS; tries++)
        usleep((unsigned)(now_usec(CLOCK_MONOTONIC) % 10000));
    if (r < 0 && r != -ENODEV)
        return error_set(&cli->error, r, "cannot claim the devices: %s", strerror(-r));
    return r == 0;
}

int job_choose(struct cli *cli, struct job *job)
{
    int r = candidates_list(cli, &job->selector, &job->candidates);
    if (r < 0)
        return r;

    await_claim_holders(job);
    r = list_unclaimed(job) ?: choose_among(job, job->unclaimed);
    if (r == -ENODEV)
        r = choose_among(job, job->candidates.devices);
    return r == -ENODEV ? 0 : r ?: 1;
}

const char *job_describe_lack(const struct job *job, struct error *words)
{
    size_t matching = doc_length(job->candidates.devices);
    char holders[TEXT_SIZE] = "";

    DOC_FOREACH (device, job->candidates.devices) {
        pid_t holder = holder_of(job, device);

        if (holder)
            text_append(holders, sizeof holders, ", ",
                        TEXT("%s is claimed by process %d", record_id(device), (int)holder));
    }
    if (matching < job->count)
        error_format(words, "too few devices match (%zu of %zu)%s%s", matching, job->count,
                     job->candidates.why.message[0] ? ": " : "", job->candidates.why.message);
    else
        error_format(words, "too few devices are free (%zu of %zu)%s%s", doc_length(job->unclaimed),
                     job->count, *holders ? ": " : "", holders);
    return words->message;
}

/* A `run` inside another sees only that one's devices, and would wait for its own end. */
static bool waits_for_itself(const struct job *job)
{
    const char *inherited = getenv("HWPROBE_DEVICES") ?: "";
    size_t own = 0;

    /* The pid alone could be that of a process in another container. */
    DOC_FOREACH (device, job->candidates.devices)
        own += strstr(inherited, record_id(device)) && process_is_ancestor(holder_of(job, device));
    return own && doc_length(job->candidates.devices) - own < job->count;
}

/* 1 when another look may go better, 0 at the deadline. */
static int await_change(struct job *job, struct profile_watch *changes, uint64_t deadline)
{
    uint64_t start = now_usec(CLOCK_MONOTONIC);

    for (uint64_t now; (now = now_usec(CLOCK_MONOTONIC)) < deadline;) {
        bool polls =
            changes->always_poll || (!changes->daemon_runs && now >= changes->daemon_due_back);
        bool only_claims_matter = doc_length(job->candidates.devices) >= job->count;

        int r = profile_watch_wait(changes, MIN(now + CLAIM_POLL_USEC, deadline))
                    ?: list_unclaimed(job);
        if (r != 0)
            return r;
        if (doc_length(job->unclaimed) >= job->count)
            return 1;
        /* Readings keep a card awake, so a wait for a claim alone takes them seldom. */
        if (polls && now - start >= (only_claims_matter ? 10 : 1) * LOOK_USEC)
            return 1;
    }
    return 0;
}

int job_wait_and_claim(struct cli *cli, struct job *job, uint64_t deadline)
{
    cleanup(profile_watch_clear) struct profile_watch changes = PROFILE_WATCH_INIT;
    struct error words;

    int r = profile_watch_start(cli, &changes) ?: job_claim(cli, job);
    if (r != 0)
        return r;
    if (waits_for_itself(job))
        return error_set(&cli->error, -EDEADLK, "%s, which this command is a part of",
                         job_describe_lack(job, &words));
    cli_say("waiting, since %s", job_describe_lack(job, &words));
    changes.always_poll |= (job->selector.needs & NEEDS_UNANNOUNCED) != 0;
    while ((r = await_change(job, &changes, deadline)) > 0 && (r = job_claim(cli, job)) == 0)
        continue;
    return r;
}
