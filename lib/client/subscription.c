#include "client/subscription.h"

#include "client/bus.h"
#include "model/vocabulary.h"
#include "util/text.h"

#define DBUS "org.freedesktop.DBus"
#define OWNER_MATCH                                                                                \
    "type='signal',sender='" DBUS "',interface='" DBUS                                             \
    "',member='NameOwnerChanged',arg0='" BUS_NAME "'"
#define DAEMON_MATCH "type='signal',sender='" BUS_NAME "',path='" BUS_PATH "'"

static void lose_daemon(struct subscription *subscription, int r)
{
    bool may_be_running = r == -ENOBUFS || r == -ETIMEDOUT;

    inbox_lose_daemon(&subscription->inbox, r == -ENOBUFS
                                                ? "hwprobed cannot be reached: " BUS_IS_FULL "."
                                                : "hwprobed is not running.");
    bus_slot_freep(&subscription->pending);
    subscription->owner[0] = '\0';
    subscription->must_ask_again = may_be_running;
    /* All that a later daemon has to tell is new, but not all that one out of reach has. */
    subscription->inbox.from_now &= may_be_running;
}

static void ask(struct subscription *subscription, struct bus_call call,
                sd_bus_message_handler_t on_reply)
{
    bus_slot_freep(&subscription->pending);
    subscription->must_ask_again = false;

    int r = bus_send(subscription->bus, &call, on_reply, subscription, &subscription->pending);
    if (r < 0)
        lose_daemon(subscription, r);
}

/* The signals that came before this reply were passed over, since it holds their events. */
static int on_events(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    cleanup(doc_freep) json_object *events = NULL;
    struct subscription *subscription = userdata;

    int r = -sd.bus_message_get_errno(reply) ?: decode_value(reply, &events);
    if (r < 0) {
        lose_daemon(subscription, r);
        return 1;
    }
    bus_slot_freep(&subscription->pending);
    TEXT_COPY(subscription->owner, sd.bus_message_get_sender(reply));
    if (subscription->has_gap && !subscription->inbox.daemon_is_away)
        inbox_announce(&subscription->inbox, "profile_changed", "The profile may have changed.");
    subscription->has_gap = false;
    inbox_catch_up(&subscription->inbox, subscription->instance, events);
    return 1;
}

static int on_instance(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    struct subscription *subscription = userdata;
    const char *instance = "";

    int r = -sd.bus_message_get_errno(reply) ?: sd.bus_message_read(reply, "v", "s", &instance);
    if (r < 0) {
        lose_daemon(subscription, r);
        return 1;
    }
    TEXT_COPY(subscription->instance, instance);
    ask(subscription,
        (struct bus_call){ "ListEvents", .destination = sd.bus_message_get_sender(reply) },
        on_events);
    return 1;
}

static void meet_daemon(struct subscription *subscription, bool autostart)
{
    ask(subscription, (struct bus_call){ .property = "InstanceId", .autostart = autostart },
        on_instance);
}

static int on_owner(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
    struct subscription *subscription = userdata;
    const char *name, *old, *new;

    if (!streq(sd.bus_message_get_sender(message), DBUS) ||
        sd.bus_message_read(message, "sss", &name, &old, &new) < 0)
        return 0;
    if (*old)
        lose_daemon(subscription, -ESRCH);
    if (*new && !streq(new, subscription->owner))
        meet_daemon(subscription, false);
    return 0;
}

static int on_signal(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
    cleanup(doc_freep) json_object *event = NULL;
    struct subscription *subscription = userdata;

    /* Anyone may send us a signal directly, and sd-bus does not check it against the match. */
    if (!streq(sd.bus_message_get_sender(message), subscription->owner))
        return 0;
    if (sd.bus_message_is_signal(message, DBUS ".Properties", "PropertiesChanged"))
        inbox_announce(&subscription->inbox, "profile_changed", "The profile has changed.");
    else if (sd.bus_message_is_signal(message, BUS_INTERFACE, "Event") &&
             decode_value(message, &event) == 0)
        inbox_deliver(&subscription->inbox, event);
    return 0;
}

static void connect_bus(struct subscription *subscription)
{
    int r = sd.bus_open_system(&subscription->bus);

    if (r >= 0)
        r = sd.bus_add_match_async(subscription->bus, NULL, OWNER_MATCH, on_owner, NULL,
                                   subscription);
    if (r >= 0)
        r = sd.bus_add_match_async(subscription->bus, NULL, DAEMON_MATCH, on_signal, NULL,
                                   subscription);
    if (r >= 0)
        meet_daemon(subscription, subscription->autostart);
    else
        subscription_fail(subscription, r);
}

bool subscription_is_broken(const struct subscription *subscription)
{
    return !subscription->bus || subscription->must_ask_again;
}

void subscription_mend(struct subscription *subscription)
{
    if (!subscription->bus)
        connect_bus(subscription);
    else if (subscription->must_ask_again)
        meet_daemon(subscription, false);
}

void subscription_close(struct subscription *subscription)
{
    bus_slot_freep(&subscription->pending);
    bus_closep(&subscription->bus);
    subscription->owner[0] = '\0';
}

void subscription_fail(struct subscription *subscription, int r)
{
    subscription_close(subscription);
    lose_daemon(subscription, r);
}

void subscription_note_silence(struct subscription *subscription)
{
    inbox_lose_daemon(&subscription->inbox, "hwprobed, or the bus, does not answer.");
}
