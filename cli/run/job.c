#include "cli/run/job.h"

#include <sys/file.h>

#include "cli/run/pick.h"
#include "cli/run/queue.h"
#include "model/classify.h"
#include "model/health.h"
#include "model/metrics.h"
#include "model/selector.h"
#include "runtimes/environment.h"
#include "runtimes/variables.h"
#include "runtimes/visible_names.h"
#include "util/number.h"

#define TURN_PATIENCE_USEC (500 * USEC_PER_MSEC)
enum { MOST_COLLISIONS = 100 };

void job_clear(struct job *job)
{
    terms_clear(&job->selector);
    lock_table_close(&job->table);
    lock_table_close(&job->claim);
    offers_clear(&job->offers);
    free(job->standings);
    free(job->chosen);
}

static int read_options(struct cli *cli, struct job *job)
{
    const char *count = cli_option(cli, "count") ?: "1", *mem = cli_option(cli, "mem");
    int64_t number;

    if (parse_int(count, &number) < 0 || number < 1 || number > LIMIT_ACCELERATORS)
        return error_set(&cli->error, -EINVAL,
                         "--count is a number of devices from 1 to %d, not \"%s\"",
                         LIMIT_ACCELERATORS, count);
    if (mem && hwprobe_parse_size(cli->context, mem, &job->mem_bytes) < 0)
        return error_set(&cli->error, -EINVAL, "--mem: %s", hwprobe_message(cli->context));
    if (mem && (!job->mem_bytes || job->mem_bytes >= MOST_BYTES))
        return error_set(&cli->error, -EINVAL,
                         "--mem is a size above 0 and below 64 TiB, not \"%s\"", mem);
    job->count = (size_t)number;
    job->root_folder = cli_option(cli, "root");
    return 0;
}

int job_read(struct cli *cli, size_t words, struct job *job)
{
    char selector[LIMIT_CONDITION + 2] = "";

    for (size_t i = 0; i < words; i++)
        text_append(selector, sizeof selector, " ", cli->arguments.items[i]);

    int r = read_options(cli, job)
                ?: words ? selector_parse(selector, &cli->error, &job->selector)
                         : 0;
    if (r < 0)
        return r;

    int64_t least_free = selector_least(&job->selector, "mem_free_bytes");
    job->need_bytes = MIN(MAX(job->mem_bytes, least_free), MOST_BYTES - KIB);
    job->shares =
        job->mem_bytes || least_free >= 0 || selector_least(&job->selector, "busy_percent") >= 0;
    return lock_table_open(&job->table, job->root_folder, &cli->error);
}

/* This process's variables count with --root too: the command is its child in any case. */
static int look(struct cli *cli, struct job *job)
{
    cleanup(doc_freep) json_object *machine = NULL;
    int r = cli_get_profile(cli, &machine)
                ?: offers_list(cli->context, machine,
                               cli->machine ? 0 : OFFERS_FOR_CALLER | OFFERS_WITH_VARIABLES,
                               &job->offers);

    if (r < 0)
        return r;
    free(job->standings);
    if (!(job->standings = calloc(job->offers.count + 1, sizeof *job->standings)))
        return -ENOMEM;

    r = offers_take_readings(cli->context, machine, &job->offers);
    if (r < 0 && !(job->selector.needs & NEEDS_READINGS)) {
        if (!job->has_warned)
            cli_say("choosing by size, since free memory cannot be read: %s", cli_reason(cli, r));
        job->has_warned = true;
        return 0;
    }
    return r;
}

/* Its reading, but that what claims have set aside is not free; or as if others had finished. */
static json_object *reading_for_selector(const struct offer *offer, bool is_vacated)
{
    static const char *const loads[] = { "busy_percent", "mem_used_bytes", "process_count" };
    json_object *reading = offer->reading ? doc_copy(offer->reading) : json_object_new_object();
    int64_t left = is_vacated ? accelerator_memory(offer->device) : offer->occupancy.room;

    if (doc_get(reading, "mem_free_bytes") ||
        (doc_bool(reading, "asleep") && offer->occupancy.is_claimed))
        doc_set_int(reading, "mem_free_bytes",
                    is_vacated ? MAX(left, doc_int(reading, "mem_free_bytes")) : left);
    if (!is_vacated || !occupancy_is_taken(&offer->occupancy))
        return reading;
    FOREACH (key, loads)
        if (doc_get(reading, *key))
            doc_set_int(reading, *key, 0);
    doc_set_bool(reading, "claimed", false);
    return reading;
}

static bool matches(const struct job *job, const struct offer *offer, bool is_vacated)
{
    cleanup(doc_freep) json_object *reading =
        job->selector.needs & NEEDS_READINGS ? reading_for_selector(offer, is_vacated) : NULL;

    return selector_matches(&job->selector, offer->device, reading);
}

static enum standing find_standing(struct job *job, const struct offer *offer)
{
    const struct occupancy *occupancy = &offer->occupancy;

    if (!offer_can_serve(offer, NULL) || job->mem_bytes > accelerator_memory(offer->device) ||
        !matches(job, offer, true))
        return STANDING_UNFIT;
    if ((job->mem_bytes ? occupancy->room < job->mem_bytes : occupancy->is_claimed) ||
        (occupancy->has_outsider && !job->shares) ||
        accelerator_is_occupied(offer->device, offer->reading) || !matches(job, offer, false))
        return STANDING_TAKEN;
    return queue_has_earlier(job, offer) ? STANDING_PROMISED : STANDING_FREE;
}

static int assess(struct job *job)
{
    int r = offers_read_claims(&job->offers, &job->table);

    OFFER_FOREACH (offer, &job->offers)
        job->standings[offer - job->offers.items] = find_standing(job, offer);
    return r;
}

/* Among those that stand at least as well as `least`. -ENODEV if they are too few. */
static int choose(struct job *job, enum standing least)
{
    size_t count = 0;

    free(job->chosen);
    if (!(job->chosen = calloc(job->offers.count + 1, sizeof(struct offer *))))
        return -ENOMEM;
    OFFER_FOREACH (offer, &job->offers)
        if (job_standing(job, offer) >= least &&
            (least > STANDING_TAKEN || (matches(job, offer, false) &&
                                        !accelerator_is_occupied(offer->device, offer->reading))))
            job->chosen[count++] = offer;
    return count < job->count ? -ENODEV
                              : pick_group(job->offers.profile, job->chosen, count, job->count);
}

int job_choose(struct cli *cli, struct job *job)
{
    int r = look(cli, job) ?: assess(job) ?: choose(job, STANDING_TAKEN);

    return r == -ENODEV ? 0 : r ?: 1;
}

/* Whether another has claimed it since the look. Of two who claim at once, one sees the other. */
static int collides(struct job *job, const struct offer *offer)
{
    cleanup(claims_clear) struct claims now = { 0 };
    int r = claims_find(&job->claim, offer->device, &now);

    CLAIM_FOREACH (claim, &now)
        if (!claims_have(&offer->claims, claim))
            return -EBUSY;
    return r;
}

/* All or none, so that nobody waits while holding what another waits for. */
static int take_chosen(struct cli *cli, struct job *job)
{
    struct entry claim = { .mem_bytes = job->mem_bytes, .count = (int64_t)job->count };

    for (size_t i = 0; i < job->count; i++)
        claim.others_bytes = MAX(claim.others_bytes, job->chosen[i]->occupancy.others_bytes);

    int r = lock_table_open(&job->claim, job->root_folder, &cli->error)
                ?: lock_table_enter(&job->claim, &claim);
    for (size_t i = 0; i < job->count; i++) {
        r = r ?: claims_add_own(&job->claim, &claim, job->chosen[i]->device);
        r = r ?: collides(job, job->chosen[i]);
    }
    if (r < 0)
        lock_table_close(&job->claim);
    return r;
}

/* The turn only spares collisions, so one who was stopped in the middle of it is not waited for. */
static int claim_in_turn(struct cli *cli, struct job *job)
{
    uint64_t deadline = now_usec(CLOCK_MONOTONIC) + TURN_PATIENCE_USEC;

    while (flock(job->table.fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK &&
           now_usec(CLOCK_MONOTONIC) < deadline)
        usleep(1000 + (unsigned)getpid() % 1000);

    int r = assess(job) ?: choose(job, STANDING_FREE) ?: take_chosen(cli, job);
    flock(job->table.fd, LOCK_UN);
    return r;
}

int job_claim(struct cli *cli, struct job *job)
{
    int r = look(cli, job);

    if (r < 0)
        return r;
    for (int tries = 0; (r = claim_in_turn(cli, job)) == -EBUSY && tries < MOST_COLLISIONS; tries++)
        usleep((unsigned)(now_usec(CLOCK_MONOTONIC) % 10000));
    if (r < 0 && r != -ENODEV)
        return error_set(&cli->error, r, "cannot claim the devices: %s",
                         error_text(&cli->error, r));
    return r == 0;
}

/* An override hits every GPU of the process, so it is set only if all of them need it. */
static int add_needed(const struct job *job, struct strv *settings)
{
    struct plan plan = job->chosen[0]->plan;
    struct variables needed = { 0 };

    for (size_t i = 0; i < job->count; i++)
        if (!streq(job->chosen[i]->plan.override, plan.override))
            plan.override = NULL;

    int r = variables_add_needed(job->chosen[0]->device, &plan, &needed);
    STRV_FOREACH (setting, &needed.settings)
        if (!getenv(TEXT("%.*s", (int)strcspn(setting, "="), setting)))
            keep_error(&r, strv_add(settings, setting));
    strv_clear(&needed.settings);
    return r;
}

int job_variables(const struct job *job, struct strv *variables)
{
    cleanup(doc_freep) json_object *devices = json_object_new_array();
    int r = 0;

    for (size_t i = 0; i < job->count; i++)
        keep_error(&r, doc_append(devices, json_object_get(job->chosen[i]->device)));
    r = r ?: environment_for(devices, variables)
        ?: visible_names_confine(job->offers.profile, devices, variables)
        ?: add_needed(job, variables);
    if (r < 0 || !job->mem_bytes)
        return r;
    return strv_add(variables, TEXT("HWPROBE_MEM_BYTES=%" PRId64, job->mem_bytes));
}
