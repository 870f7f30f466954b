#include "probe/readings/meter.h"

#include <poll.h>

#include "probe/readings/request.h"
#include "probe/readings/sessions.h"

/* After the last device that answered. One that takes longer is not waited for again. */
#define PATIENCE_USEC (700 * USEC_PER_MSEC)

struct meter {
    char *root_folder, *helper;
    worker_starter *start_worker;
    struct root *root;
    int hangup_fd;
    struct lane *lanes; /* also those of devices that are gone, while their workers are stuck */
    struct sessions sessions;
    struct drm_clients clients;
    json_object *devices; /* of the last request */
};

int meter_new(const char *root_folder, const char *helper, worker_starter *start_worker,
              struct meter **ret_meter)
{
    struct meter *meter = malloc(sizeof *meter);
    struct error unused;

    if (!meter)
        return -ENOMEM;
    *meter = (struct meter){
        .root_folder = strdup(root_folder ?: "/"),
        .helper = strdup(helper),
        .start_worker = start_worker,
        .hangup_fd = start_worker ? STDIN_FILENO : -1,
    };

    int r = meter->root_folder && meter->helper ? root_open(root_folder, &unused, &meter->root)
                                                : -ENOMEM;
    if (r < 0)
        meter_free(meter);
    else
        *ret_meter = meter;
    return r;
}

void meter_free(struct meter *meter)
{
    if (!meter)
        return;
    meter_let_go(meter);
    for (struct lane *lane; (lane = meter->lanes); lane_free(lane))
        meter->lanes = lane->next;
    drm_clients_clear(&meter->clients);
    json_object_put(meter->devices);
    root_free(meter->root);
    free(meter->root_folder);
    free(meter->helper);
    free(meter);
}

void meter_let_go(struct meter *meter)
{
    sessions_end(&meter->sessions, meter->lanes);
}

bool meter_must_stay(struct meter *meter)
{
    LANE_FOREACH (lane, meter->lanes)
        if ((lane->worker.is_busy && !worker_end(&lane->worker)) ||
            lane->rest.rest_until > now_usec(CLOCK_MONOTONIC))
            return true;
    FOREACH (session, meter->sessions.items)
        if (!channel_reap(&session->channel))
            return true;
    return false;
}

static struct lane *find_lane(const struct meter *meter, json_object *device)
{
    const char *id = doc_string(device, "id");

    LANE_FOREACH (lane, meter->lanes)
        if (lane->listed && streq(id, lane->id))
            return lane;
    return NULL;
}

static int follow_devices(struct meter *meter, json_object *devices)
{
    if (devices == meter->devices)
        return 0;
    for (struct lane **slot = &meter->lanes, *lane; (lane = *slot);) {
        if (lane->listed && !json_object_equal(lane->device, doc_find(devices, "id", lane->id))) {
            meter_let_go(meter);
            lane->listed = false;
        }
        *slot = lane->listed || !worker_end(&lane->worker) ? lane : lane->next;
        if (*slot == lane)
            slot = &lane->next;
        else
            lane_free(lane);
    }
    DOC_FOREACH (device, devices) {
        if (find_lane(meter, device))
            continue;

        struct lane *lane = lane_new(device, meter->root,
                                     (struct worker){ meter->start_worker, meter->root_folder });
        if (!lane)
            return -ENOMEM;
        /* A library knows only the devices that were there when it started. */
        meter_let_go(meter);
        lane->listed = true;
        lane->next = meter->lanes;
        meter->lanes = lane;
    }
    doc_replace(&meter->devices, json_object_get(devices));
    return 0;
}

static void prepare_lanes(struct meter *meter, json_object *request)
{
    uint64_t now = now_usec(CLOCK_MONOTONIC);

    /* Late answers, and the end of a helper, must not be taken for this round's. */
    FOREACH (session, meter->sessions.items) {
        if (now - session->asked_usec > METER_LINGER_USEC)
            session_end(session, meter->lanes);
        if (session->channel.is_open)
            session_receive(session, meter->lanes);
    }
    LANE_FOREACH (lane, meter->lanes) {
        doc_replace(&lane->answer, NULL);
        lane->started = false;
        if (lane->worker.is_busy)
            worker_receive(&lane->worker, &lane->pass);
        if (lane->worker.is_busy || !lane_is_within_reach(lane))
            continue;
        lane->with_values = doc_bool(request, "values");
        lane->with_processes = doc_bool(request, "processes");
        lane->access = rest_access(&lane->rest, &lane->pass.gauge, now);
        lane->quick = doc_bool(request, "quick");
        if (lane->quick || doc_lists(request, "resting", lane->id))
            lane->access = MAX(lane->access, ACCESS_RESTING);
    }
    sessions_keep_off(&meter->sessions, meter->root, meter->lanes);
}

static json_object *load_answers(struct root *root)
{
    cleanup(freep) char *text = NULL;
    json_object *answers = NULL;
    struct error unused;

    if (root_read_text(root, SNAPSHOT_ANSWERS, &text) == 0)
        doc_parse(text, &unused, &answers);
    return answers;
}

static int start_lanes(struct meter *meter, json_object *request)
{
    bool is_live = root_is_live(meter->root), census_taken = false;
    cleanup(doc_freep) json_object *saved = is_live ? NULL : load_answers(meter->root);
    int r = 0;

    LANE_FOREACH (lane, meter->lanes) {
        if (r < 0 || lane->worker.is_busy || !lane_is_within_reach(lane) ||
            lane->access == ACCESS_ASLEEP)
            continue;

        bool by_helper = lane->gauges->helper_lists_processes;
        bool has_question =
            lane->with_values || (by_helper && !doc_lists(request, "unused", lane->id));
        if (saved && lane->gauges->ask_helper)
            lane->answer = json_object_get(doc_find(doc_get(saved, lane->tool->topic), "bus_id",
                                                    doc_string(lane->device, "bus_id")));
        if (is_live && has_question && lane->access == ACCESS_READ && doc_bool(request, "tools"))
            sessions_ask(&meter->sessions, meter->helper, lane);
        if (lane->with_processes && !by_helper && !census_taken) {
            r = drm_clients_take(&meter->clients, meter->root);
            census_taken = true;
        }
        r = r ?: lane_start(lane, &meter->clients);
    }
    return r;
}

static bool awaits_worker(const struct lane *lane)
{
    return lane->started && lane->worker.is_busy;
}

static bool awaits_anything(const struct meter *meter)
{
    LANE_FOREACH (lane, meter->lanes)
        if (awaits_worker(lane) || lane->awaits_answer)
            return true;
    return false;
}

static bool is_starting(const struct meter *meter)
{
    FOREACH (session, meter->sessions.items)
        LANE_FOREACH (lane, meter->lanes)
            if (lane->awaits_answer && lane->tool == session->tool && !session->has_answered)
                return true;
    return false;
}

/* Sleeps until something comes, and takes it in. False if nothing does. */
static bool listen_for(struct meter *meter, uint64_t usec)
{
    struct pollfd fds[1 + MOST_SESSIONS + LIMIT_ACCELERATORS], *end = fds, *next = fds + 1;

    *end++ = (struct pollfd){ meter->hangup_fd, POLLRDHUP };
    FOREACH (session, meter->sessions.items)
        *end++ = (struct pollfd){ session->channel.is_open ? session->channel.fd : -1, POLLIN };
    LANE_FOREACH (lane, meter->lanes)
        if (awaits_worker(lane) && end < fds + ELEMENTS(fds))
            *end++ = (struct pollfd){ lane->worker.channel.fd, POLLIN };
    if (poll(fds, (nfds_t)(end - fds), (int)MIN(usec / USEC_PER_MSEC, (uint64_t)INT32_MAX)) <= 0 ||
        fds[0].revents)
        return false;

    FOREACH (session, meter->sessions.items)
        if (next++->revents)
            session_receive(session, meter->lanes);
    LANE_FOREACH (lane, meter->lanes)
        if (awaits_worker(lane) && next < end && next++->revents)
            worker_receive(&lane->worker, &lane->pass);
    return true;
}

static void await_lanes(struct meter *meter, uint64_t start_usec)
{
    while (awaits_anything(meter) &&
           listen_for(meter, is_starting(meter) ? MAX(start_usec, PATIENCE_USEC) : PATIENCE_USEC))
        ;
    LANE_FOREACH (lane, meter->lanes)
        lane->awaits_answer = false;
}

static int add_answer(json_object *answers, const struct lane *lane)
{
    const char *topic = lane->tool->topic;

    return (doc_get(answers, topic) ? 0 : doc_set(answers, topic, json_object_new_array()))
               ?: doc_append(doc_get(answers, topic), json_object_get(lane->answer));
}

static int write_reply(struct meter *meter, json_object *request, json_object *reply)
{
    int r = doc_set(reply, "readings", meter_blank_readings(meter->devices));

    if (r == 0 && doc_bool(request, "answers"))
        r = doc_set(reply, "answers", json_object_new_object());
    DOC_FOREACH (reading, doc_get(reply, "readings")) {
        struct lane *lane = find_lane(meter, reading);

        if (r == 0 && lane)
            r = lane_report(lane, &meter->clients, reading);
        if (r == 0 && lane && lane->answer && doc_get(reply, "answers"))
            r = add_answer(doc_get(reply, "answers"), lane);
    }
    return r;
}

int meter_sample(struct meter *meter, json_object *request, json_object **ret_reply)
{
    cleanup(doc_freep) json_object *reply = json_object_new_object();

    int r = follow_devices(meter, doc_get(request, "devices"));
    if (r < 0)
        return r;
    prepare_lanes(meter, request);
    r = start_lanes(meter, request);
    await_lanes(meter, (uint64_t)doc_int(request, "start_usec"));
    r = r ?: write_reply(meter, request, reply);
    if (r == 0)
        *ret_reply = steal(reply);
    return r;
}
