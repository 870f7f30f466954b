/* Why a job got too few devices. */
#include "cli/phrases.h"
#include "cli/run/job.h"
#include "cli/run/queue.h"
#include "host/process.h"
#include "model/classify.h"
#include "model/health.h"
#include "model/instances.h"
#include "model/selector.h"
#include "util/number.h"

/* The rest would not fit the message. */
enum { MOST_NAMED = 8 };

/* "process 4711 (alice, python)", as far as /proc shows it. */
static char *phrase_process(char *buffer, struct root *root, int64_t pid)
{
    struct user_names names = { 0 };
    char command[32] = "";

    if (!pid || !root || ROOT_READ_LINE(root, TEXT("/proc/%" PRId64 "/comm", pid), command) < 0)
        return text_format(buffer, TEXT_SIZE, "a process that is hidden or in another container");

    const char *user = process_user(root, pid, &names);
    return text_format(buffer, TEXT_SIZE, "process %" PRId64 " (%s%s%s)", pid, user ?: "",
                       user ? ", " : "", command);
}

/* Of its processes, the job with most memory; or 0. */
static int64_t largest_job(const struct offer *offer)
{
    DOC_FOREACH (process, doc_get(offer->reading, "processes"))
        if (process_is_job(process, offer->device, offer->drives_display))
            return doc_int(process, "pid");
    return 0;
}

static char *phrase_holder(char *buffer, struct job *job, const struct offer *offer)
{
    const struct claims *claims = &offer->claims;
    const char *id = record_id(offer->device);

    if (claims->count)
        text_format(buffer, TEXT_SIZE, "%s is claimed by %s%s", id,
                    PHRASE(phrase_process, lock_table_processes(&job->table), claims->items->pid),
                    claims->count > 1 ? TEXT(" and %zu more", claims->count - 1) : "");
    else if (accelerator_is_occupied(offer->device, offer->reading))
        return text_format(buffer, TEXT_SIZE, "%s is in exclusive mode, and has a process", id);
    else if (offer->occupancy.has_outsider)
        text_format(buffer, TEXT_SIZE, "%s is in use by %s", id,
                    PHRASE(phrase_process, job->offers.root, largest_job(offer)));
    else
        return text_format(buffer, TEXT_SIZE, "%s has %s free", id,
                           FORMAT_SIZE(MAX(offer->occupancy.room, 0)));

    if (job->need_bytes && !offer->occupancy.is_claimed_whole)
        text_append(buffer, TEXT_SIZE, ", so ",
                    TEXT("it has %s free", FORMAT_SIZE(MAX(offer->occupancy.room, 0))));
    return buffer;
}

/* As the machine has it, so that a match which the caller cannot use is told as such. */
static bool explain_match(const struct job *job, const struct offer *offer, struct error *why)
{
    json_object *device = offer->instance ? offer->device : offer->on_machine;
    int64_t size = accelerator_memory(offer->device);

    if (!selector_matches(&job->selector, device, offer->reading))
        return false;
    if (!offer_can_serve(offer, why))
        return true;
    if (job->mem_bytes > size)
        error_format(why, "--mem asks for %s, and %s has %s", FORMAT_SIZE(job->mem_bytes),
                     record_id(device), size ? FORMAT_SIZE(size) : "an unknown size");
    else
        error_format(why, "%s does not match for this process. %s", record_id(device),
                     doc_string(offer->device, "reason"));
    return true;
}

static const char *explain_unfit(const struct job *job, struct error *why)
{
    cleanup(doc_freep) json_object *devices = json_object_new_array(),
                                   *readings = json_object_new_array(), *matches = NULL;

    OFFER_FOREACH (offer, &job->offers) {
        if (job_standing(job, offer) != STANDING_UNFIT)
            continue;
        if (explain_match(job, offer, why))
            return why->message;
        doc_append(devices, json_object_get(offer->instance ? offer->device : offer->on_machine));
        doc_append(readings, json_object_get(offer->reading));
    }
    if (doc_length(devices) || !job->offers.count)
        selector_select(&job->selector, devices, readings, why, &matches);
    return why->message;
}

const char *job_describe_lack(struct job *job, struct error *words)
{
    size_t fit = job_count(job, STANDING_TAKEN), ahead = queue_count_ahead(job), named = 0;
    struct error why = { "" };

    if (fit < job->count) {
        explain_unfit(job, &why);
        error_format(words, "too few devices match (%zu of %zu): %s", fit, job->count,
                     *why.message ? why.message
                     : fit        ? "there are no others"
                                  : "no accelerators were found");
        return words->message;
    }

    OFFER_FOREACH (offer, &job->offers)
        if (job_standing(job, offer) == STANDING_TAKEN && named++ < MOST_NAMED)
            text_append(why.message, sizeof why.message, "; ", PHRASE(phrase_holder, job, offer));
    error_format(words, "too few devices are free (%zu of %zu)%s%s%s%s",
                 job_count(job, STANDING_FREE), job->count,
                 ahead ? TEXT(", with %s ahead", PHRASE(phrase_count, (int64_t)ahead, "job")) : "",
                 named ? ": " : "", why.message,
                 named > MOST_NAMED ? "; for the rest see: hwprobectl ps" : "");
    return words->message;
}
