#include "daemon/pipeline/publisher.h"

#include <systemd/sd-daemon.h>
#include <systemd/sd-id128.h>

#include "daemon/log.h"
#include "daemon/pipeline/runtime.h"
#include "model/changes.h"
#include "model/health.h"
#include "model/profile.h"
#include "monitor/views.h"

enum { KEPT_EVENTS = 1024 };

void publication_clear(struct publication *publication)
{
    json_object_put(publication->profile);
    json_object_put(publication->stable);
    json_object_put(publication->known_tags);
    *publication = (struct publication){ 0 };
}

int publication_make(struct machine *machine, json_object *last, struct tag_waits *waits,
                     struct publication *publication)
{
    cleanup(strv_clear) struct strv known = { 0 };
    int r = view_profile(machine->monitor, &publication->profile);
    r = r
            ?: tags_delay(publication->profile, last, &machine->config.tag_delays,
                          machine->monitor->clock.now_usec, waits);
    r = r ?: tags_known(publication->profile, &known);

    if (r < 0)
        return r;
    publication->stable = profile_without_volatile(publication->profile);
    publication->known_tags = doc_new_strings(&known);
    return publication->stable && publication->known_tags ? 0 : -ENOMEM;
}

static int publish_event(struct publisher *publisher, json_object *change)
{
    cleanup(doc_freep) json_object *event = json_object_new_object();

    int r = doc_set_int(event, "seq", ++publisher->seq);
    keep_error(&r, doc_set_int(event, "realtime_usec", (int64_t)now_usec(CLOCK_REALTIME)));
    keep_error(&r, doc_set_int(event, "monotonic_usec", (int64_t)now_usec(CLOCK_MONOTONIC)));
    keep_error(&r, doc_set_string(event, "instance", publisher->instance));
    json_object_object_foreach (change, key, value)
        keep_error(&r, doc_set(event, key, json_object_get(value)));
    if (r < 0 || !doc_format(event) ||
        doc_append(publisher->events, json_object_new_string(doc_format(event))) < 0)
        return -ENOMEM;

    if (doc_length(publisher->events) > KEPT_EVENTS)
        json_object_array_del_idx(publisher->events, 0, 1);
    log_event(event);
    publisher->callbacks.on_event(publisher->callbacks.userdata, event);
    return 0;
}

/* On the way up it is the sensor that is worst now; on the way down, the one that was. */
static const char *thermal_subject(const struct publisher *publisher, const struct sensor *worst,
                                   json_object *before)
{
    if (worst && (int)worst->state > thermal_state_parse(doc_string(before, "thermal_state")))
        return worst->id;
    return publisher->worst_sensor;
}

static int publish_events(struct publisher *publisher, const struct sensor *worst,
                          json_object *before, json_object *ended)
{
    cleanup(doc_freep) json_object *changes = NULL;
    json_object *after = publisher->current.profile;
    int r = 0;

    /* The first profile is no change, but the faults that it finds, or that a boot has cured, are
     * news all the same. */
    if (before)
        r = changes_between(before, after, thermal_subject(publisher, worst, before), &changes);
    else
        r = health_add_cleared(changes = json_object_new_array(), ended, NULL);
    r = r ?: health_add_changes(changes, before, after);
    DOC_FOREACH (change, changes)
        keep_error(&r, publish_event(publisher, change));
    return r;
}

static bool differs(const struct publication *a, const struct publication *b)
{
    return !json_object_equal(a->stable, b->stable) ||
           !json_object_equal(a->known_tags, b->known_tags) ||
           !doc_is(a->profile, "thermal_state", doc_string(b->profile, "thermal_state"));
}

int publisher_publish(struct publisher *publisher, struct publication *publication,
                      json_object *ended)
{
    cleanup(publication_clear) struct publication before = publisher->current;
    const char *folder = publisher->machine->options.runtime_folder;
    const struct sensor *worst = view_worst_sensor(publisher->machine->monitor);
    bool changed = differs(&before, publication);
    int r = 0;

    publisher->current = *publication;
    *publication = (struct publication){ 0 };
    if (!changed) {
        profile_keep_if_same(&publisher->current.profile, before.profile);
        doc_replace(&publisher->current.stable, json_object_get(before.stable));
        doc_replace(&publisher->current.known_tags, json_object_get(before.known_tags));
    }

    json_object *profile = publisher->current.profile;

    /* The files are in place before anyone hears of the change. */
    if (changed || publisher->files_stale || !runtime_is_whole(folder, profile))
        publisher->files_stale = runtime_write(folder, profile, changed) < 0;
    runtime_keep_answers(folder, view_cache(publisher->machine->monitor), &publisher->answers);
    if (changed) {
        publisher->generation++;
        sd_notifyf(false, "STATUS=%s, thermal state %s", doc_string(profile, "hardware_class"),
                   doc_string(profile, "thermal_state"));
        publisher->callbacks.on_profile(publisher->callbacks.userdata, &before);
        r = publish_events(publisher, worst, before.profile, ended);
    }
    TEXT_COPY(publisher->worst_sensor, worst ? worst->id : "");
    return r;
}

int publisher_list_events(const struct publisher *publisher, uint64_t seq, json_object **ret_list)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();
    uint64_t at = (uint64_t)publisher->seq - doc_length(publisher->events);
    int r = list ? 0 : -ENOMEM;

    DOC_FOREACH (text, publisher->events) {
        json_object *event = NULL;

        if (r == 0 && ++at > seq)
            r = doc_parse(json_object_get_string(text), NULL, &event) ?: doc_append(list, event);
    }
    if (r == 0)
        *ret_list = steal(list);
    return r;
}

int publisher_init(struct publisher *publisher)
{
    sd_id128_t instance;

    int r = sd_id128_randomize(&instance);
    if (r < 0)
        return r;
    sd_id128_to_string(instance, publisher->instance);
    publisher->events = json_object_new_array();
    return publisher->events ? 0 : -ENOMEM;
}

void publisher_clear(struct publisher *publisher)
{
    json_object_put(publisher->events);
    json_object_put(publisher->answers);
    publication_clear(&publisher->current);
}
