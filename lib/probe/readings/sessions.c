#include "probe/readings/sessions.h"

#include "probe/helper.h"
#include "probe/power.h"
#include "util/pci_address.h"

#define END_WAIT_USEC (20 * USEC_PER_MSEC)

static struct session *session_for(struct sessions *sessions, const struct tool *tool)
{
    FOREACH (session, sessions->items) {
        if (!session->tool)
            session->tool = tool;
        if (session->tool == tool)
            return session;
    }
    return NULL;
}

void sessions_ask(struct sessions *sessions, const char *helper, struct lane *lane)
{
    char line[TEXT_SIZE];

    if (lane->asked || !lane->gauges->ask_helper ||
        !lane->gauges->ask_helper(lane->device, lane->with_processes, line))
        return;

    struct session *session = session_for(sessions, lane->tool);
    if (!session)
        return;
    /* While a driver holds the last helper, another would only join it. */
    if (!session->channel.is_open &&
        (!channel_reap(&session->channel) ||
         channel_open(&session->channel, (const char *[]){ helper, "session", NULL }) < 0))
        return;
    /* If it has ended, that shows when it is listened to. */
    channel_send(&session->channel, line);
    lane->asked = lane->awaits_answer = true;
    session->asked_usec = now_usec(CLOCK_MONOTONIC);
}

static void deliver(const struct session *session, json_object *record, struct lane *lanes)
{
    LANE_FOREACH (lane, lanes) {
        if (!lane->asked || lane->tool != session->tool ||
            !doc_is(lane->device, "bus_id", doc_string(record, "bus_id")))
            continue;
        /* The answer to an earlier round's question is of another time. */
        if (lane->awaits_answer)
            doc_replace(&lane->answer, json_object_get(record));
        lane->asked = lane->awaits_answer = false;
    }
}

void session_receive(struct session *session, struct lane *lanes)
{
    int r = channel_receive(&session->channel);

    for (char *text; (text = channel_take(&session->channel, "\nend\n")); free(text)) {
        cleanup(doc_freep) json_object *records = json_object_new_array();

        helper_output_parse(text, records);
        DOC_FOREACH (record, records)
            deliver(session, record, lanes);
        session->has_answered = true;
    }
    if (r < 0)
        session_end(session, lanes);
}

void session_end(struct session *session, struct lane *lanes)
{
    if (!session->channel.is_open)
        return;
    channel_close(&session->channel, END_WAIT_USEC);
    session->has_answered = false;
    LANE_FOREACH (lane, lanes)
        if (lane->tool == session->tool)
            lane->asked = lane->awaits_answer = false;
}

void sessions_end(struct sessions *sessions, struct lane *lanes)
{
    FOREACH (session, sessions->items)
        session_end(session, lanes);
}

/* Whether the tool would touch a card that has to be left alone, be it one that is ignored. */
static bool must_keep_off(struct root *root, struct lane *lanes, const struct tool *tool)
{
    if (!tool->touches_all)
        return false;
    LANE_FOREACH (lane, lanes)
        if (lane_is_within_reach(lane) && lane->tool == tool && lane->access != ACCESS_READ &&
            text_has_word(tool->kernel_drivers, doc_string(lane->device, "driver")))
            return true;
    if (!tool->card_list)
        return false;

    cleanup(strv_clear) struct strv cards = root_list(root, tool->card_list, "");
    STRV_FOREACH (bus_id, &cards)
        if (power_state(root, TEXT(PCI_FOLDER "/%s", bus_id)) == POWER_ASLEEP)
            return true;
    return false;
}

void sessions_keep_off(struct sessions *sessions, struct root *root, struct lane *lanes)
{
    const struct tool *judged = NULL;
    bool keep_off = false;

    LANE_FOREACH (lane, lanes) {
        const struct tool *tool = lane->tool;

        if (!lane_is_within_reach(lane) || !lane->gauges->ask_helper ||
            !text_has_word(tool->kernel_drivers, doc_string(lane->device, "driver")))
            continue;
        if (tool != judged)
            keep_off = must_keep_off(root, lanes, judged = tool);
        if (!keep_off)
            continue;
        lane->access = MAX(lane->access, ACCESS_RESTING);
        FOREACH (session, sessions->items)
            if (session->tool == tool)
                session_end(session, lanes);
    }
}
