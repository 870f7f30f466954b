#include "daemon/pipeline/judge.h"

#include "health/report.h"
#include "model/profile.h"
#include "model/tags.h"

void publication_clear(struct publication *publication)
{
    json_object_put(publication->profile);
    json_object_put(publication->stable);
    json_object_put(publication->known_tags);
    *publication = (struct publication){ 0 };
}

void judge_clear(struct judge *judge)
{
    json_object_put(judge->last);
    tag_waits_clear(&judge->waits);
}

static int apply_config(struct judge *judge, json_object *profile)
{
    const struct config *config = &judge->machine->config;
    int r = 0;

    json_object_object_del(profile, "config_errors");
    if (config->mistakes.count)
        r = doc_set(profile, "config_errors", doc_new_strings(&config->mistakes));
    return r
               ?: tags_delay(profile, judge->last, &config->tag_delays, now_usec(CLOCK_MONOTONIC),
                             &judge->waits);
}

int judge_machine(struct judge *judge, struct publication *ret_edition)
{
    struct machine *machine = judge->machine;
    cleanup(
        publication_clear) struct publication publication = { doc_copy(machine->probe.previous) };
    cleanup(strv_clear) struct strv known = { 0 };
    const struct sensors *sensors =
        profile_is_override(publication.profile) ? &(struct sensors){ 0 } : &machine->sensors;

    if (!publication.profile || report_devices(&machine->health, publication.profile) < 0 ||
        sensors_apply(sensors, &machine->config, publication.profile) < 0 ||
        report_machine(&machine->health, &machine->config, publication.profile, moment_now()) < 0 ||
        apply_config(judge, publication.profile) < 0 || tags_known(publication.profile, &known) < 0)
        return -ENOMEM;
    publication.stable = profile_without_volatile(publication.profile);
    publication.known_tags = doc_new_strings(&known);
    if (!publication.stable || !publication.known_tags)
        return -ENOMEM;
    doc_replace(&judge->last, json_object_get(publication.profile));
    *ret_edition = (struct publication){ steal(publication.profile), steal(publication.stable),
                                         steal(publication.known_tags) };
    return 0;
}
