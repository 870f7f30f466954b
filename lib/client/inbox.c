#include "client/inbox.h"

#include <inttypes.h>

#include "util/text.h"

static void enqueue(struct inbox *inbox, json_object *event)
{
    keep_error(&inbox->failure, doc_append(inbox->queue, event));
}

void inbox_announce(struct inbox *inbox, const char *type, const char *message)
{
    json_object *event = json_object_new_object();

    keep_error(&inbox->failure,
               doc_set_string(event, "type", type) ?: doc_set_string(event, "message", message));
    enqueue(inbox, event);
}

void inbox_deliver(struct inbox *inbox, json_object *event)
{
    int64_t seq = doc_int(event, "seq");

    /* A signal may repeat what ListEvents has already given. */
    if (seq <= inbox->seq)
        return;
    if (seq > inbox->seq + 1)
        inbox_announce(inbox, "events_missed",
                       TEXT("Events %" PRId64 " to %" PRId64
                            " are lost: they were not read in time.",
                            inbox->seq + 1, seq - 1));
    inbox->seq = seq;
    enqueue(inbox, json_object_get(event));
}

void inbox_lose_daemon(struct inbox *inbox, const char *why)
{
    if (!inbox->daemon_is_away || !streq(inbox->why_away, why))
        inbox_announce(inbox, "daemon_stopped", why);
    inbox->daemon_is_away = true;
    TEXT_COPY(inbox->why_away, why);
}

void inbox_catch_up(struct inbox *inbox, const char *instance, json_object *events)
{
    int64_t newest = doc_int(doc_at(events, doc_length(events) - 1), "seq");
    bool restarted = inbox->instance[0] ? !streq(inbox->instance, instance) : inbox->seq > newest;

    if (restarted || inbox->daemon_is_away) {
        inbox_announce(inbox, "daemon_started",
                       restarted ? "hwprobed has restarted, and counts events from 1 again."
                                 : "hwprobed is running.");
        inbox_announce(inbox, "profile_changed", "The profile may have changed.");
    }
    inbox->seq = inbox->from_now ? newest : restarted ? 0 : inbox->seq;
    inbox->from_now = inbox->daemon_is_away = false;
    TEXT_COPY(inbox->instance, instance);
    DOC_FOREACH (event, events)
        inbox_deliver(inbox, event);
}

int inbox_take(struct inbox *inbox, json_object **ret_event)
{
    int failure = inbox->failure;

    inbox->failure = 0;
    if (failure < 0 || !doc_length(inbox->queue))
        return failure;
    *ret_event = json_object_get(doc_at(inbox->queue, 0));
    json_object_array_del_idx(inbox->queue, 0, 1);
    return 1;
}
