#include "cli/record/sampling.h"

#include <poll.h>

#include "cli/record/clocks.h"
#include "client/internal.h"
#include "device/dev_watch.h"
#include "model/changes.h"
#include "model/profile.h"
#include "util/file.h"

/* Without the daemon, for the changes that do not show in /dev. */
#define PROBE_USEC (5 * USEC_PER_SEC)

struct state {
    struct cli *cli;
    hwprobe *context;
    int socket;
    hwprobe_watch *watch; /* NULL with --local and --root */
    struct dev_watch nodes;
    json_object *profile;
    bool from_daemon; /* the profile */
    uint64_t profile_due_usec;
    char worst[128]; /* the sensor that set the profile's thermal state */
};

static void send_record(const struct state *state, json_object *record)
{
    const char *line = doc_format(record);

    if (line && file_write_fd(state->socket, line, strlen(line)) == 0)
        file_write_fd(state->socket, "\n", 1);
}

static void send_event(const struct state *state, json_object *event)
{
    if (!doc_get(event, "monotonic_usec"))
        doc_set_int(event, "monotonic_usec", (int64_t)now_usec(CLOCK_MONOTONIC));
    send_record(state, event);
}

static void pass_daemon_events(struct state *state)
{
    hwprobe_record *record;

    while (state->watch && hwprobe_watch_next(state->watch, &record) > 0) {
        cleanup(doc_freep) json_object *event = record_doc(record);
        bool stopped = doc_is(event, "type", "daemon_stopped");

        /* Asking would have the bus start a daemon that somebody has just stopped. */
        if (stopped || doc_is(event, "type", "daemon_started"))
            hwprobe_set_autostart(state->context, !stopped);
        if (stopped || doc_is(event, "type", "profile_changed"))
            state->profile_due_usec = 0;
        if (state->profile && !doc_is(event, "type", "profile_changed"))
            send_event(state, event);
    }
}

static int fetch_profile(struct state *state, json_object **ret_profile)
{
    hwprobe *context = state->context;

    int r = cli_get_profile(state->cli, ret_profile);
    /* A stand-in profile has no sensors, and the command runs on the real hardware. */
    if (r == 0 && profile_is_override(*ret_profile)) {
        doc_replace(ret_profile, NULL);
        hwprobe_watch_free(steal(state->watch));
        r = hwprobe_use_local(context);
        internal_never_wake(context);
        r = r ?: cli_get_profile(state->cli, ret_profile);
    }
    state->from_daemon = streq(hwprobe_source(context), "daemon");
    state->profile_due_usec =
        state->from_daemon ? UINT64_MAX : now_usec(CLOCK_MONOTONIC) + PROBE_USEC;
    return r;
}

/* The daemon may see devices that are hidden from this user or container. */
static json_object *list_sensors(const struct state *state)
{
    cleanup(doc_freep) json_object *list = sensors_to_json(internal_sensors(state->context));
    cleanup(doc_freep) json_object *daemons = NULL;

    if (state->from_daemon)
        internal_daemon_sensors(state->context, &daemons);
    DOC_FOREACH (sensor, daemons) {
        json_object *own = doc_find(list, "id", doc_string(sensor, "id"));

        if (!own)
            doc_append(list, json_object_get(sensor));
        else if (doc_is(own, "state", "unknown") && !doc_bool(own, "asleep")) {
            json_object_object_foreach (sensor, key, value)
                doc_set(own, key, json_object_get(value));
        }
    }
    return steal(list);
}

static int send_sample(const struct state *state, struct root *root, json_object *readings)
{
    cleanup(doc_freep) json_object *sample = json_object_new_object();

    int r = doc_set_int(sample, "monotonic_usec", (int64_t)now_usec(CLOCK_MONOTONIC));
    keep_error(&r, probe_memory(root, sample));
    keep_error(&r, doc_set(sample, "clocks", clocks_read(root, state->profile)));
    keep_error(&r, doc_set(sample, "sensors", list_sensors(state)));
    if (readings)
        keep_error(&r, doc_set(sample, "readings", json_object_get(readings)));
    if (r == 0)
        send_record(state, sample);
    return r;
}

static int send_changes(struct state *state, json_object *profile)
{
    const struct sensor *worst = sensors_worst(internal_sensors(state->context));
    cleanup(doc_freep) json_object *events = NULL;
    bool cooled = thermal_state_parse(doc_string(profile, "thermal_state")) <
                  thermal_state_parse(doc_string(state->profile, "thermal_state"));

    int r = changes_between(state->profile, profile, cooled || !worst ? state->worst : worst->id,
                            &events);
    DOC_FOREACH (event, events)
        send_event(state, event);
    return r;
}

static int sample_once(struct state *state)
{
    cleanup(doc_freep) json_object *profile = NULL, *readings = NULL;
    hwprobe *context = state->context;
    struct probe *probe = NULL;
    bool had_own_profile = state->profile && !state->from_daemon;
    bool is_due = !state->profile || now_usec(CLOCK_MONOTONIC) >= state->profile_due_usec;

    int r = is_due ? fetch_profile(state, &profile) : 0;
    if (r < 0 || (r = internal_open_probe(context, &probe)) < 0)
        return r;
    if (!is_due && !(profile = doc_copy(state->profile)))
        return -ENOMEM;

    /* The heat is worth having without them. */
    internal_read(context, profile, &readings);
    /* The daemon reads too rarely for a timeline. Our own first probe has just read them. */
    if ((state->profile || state->from_daemon) && (r = internal_sample(context, profile)) < 0)
        return r;
    if (had_own_profile && !state->from_daemon && (r = send_changes(state, profile)) < 0)
        return r;

    const struct sensor *worst = sensors_worst(internal_sensors(state->context));
    TEXT_COPY(state->worst, worst ? worst->id : "");
    doc_replace(&state->profile, steal(profile));
    /* Later probes leave the sensors, and with them the vendors' libraries, to the samples. */
    return hwprobe_need_only(context, "gpus") ?: send_sample(state, probe->root, readings);
}

static void sample_or_complain(struct state *state)
{
    int r = sample_once(state);
    if (r == 0)
        return;

    cleanup(doc_freep) json_object *failure = json_object_new_object();
    if (doc_set_string(failure, "error", cli_reason(state->cli, r)) == 0)
        send_record(state, failure);
}

/* Until it is time for a sample. False if that is to be the last. */
static bool wait_until(struct state *state, uint64_t due_usec)
{
    for (;;) {
        struct pollfd fds[] = {
            { .fd = state->socket, .events = POLLIN },
            { .fd = state->watch ? hwprobe_watch_fd(state->watch) : -1, .events = POLLIN },
            { .fd = state->from_daemon ? -1 : state->nodes.fd, .events = POLLIN },
        };
        uint64_t now = now_usec(CLOCK_MONOTONIC);

        poll(fds, ELEMENTS(fds), now < due_usec ? (int)((due_usec - now) / USEC_PER_MSEC + 1) : 0);
        pass_daemon_events(state);

        bool nodes_changed = fds[2].revents && dev_watch_read(&state->nodes);
        if (fds[0].revents || nodes_changed)
            state->profile_due_usec = 0;
        if (fds[0].revents || nodes_changed || now_usec(CLOCK_MONOTONIC) >= due_usec)
            return !fds[0].revents;
    }
}

void sampling_run(struct cli *cli, uint64_t interval_usec, int socket)
{
    struct state state = { cli, cli->context, socket, .nodes.fd = -1 };

    internal_never_wake(cli->context);
    hwprobe_watch_new(cli->context, &state.watch);
    pass_daemon_events(&state);
    dev_watch_open(cli_option(cli, "root"), true, &state.nodes);

    /* The pause begins after each sample, so that a slow tool is not run without a break. */
    do
        sample_or_complain(&state);
    while (wait_until(&state, now_usec(CLOCK_MONOTONIC) + interval_usec));
    sample_or_complain(&state);
    pass_daemon_events(&state);

    hwprobe_watch_free(state.watch);
    closep(&state.nodes.fd);
    json_object_put(state.profile);
}
