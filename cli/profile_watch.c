#include "cli/profile_watch.h"

#include <poll.h>

#define POLL_USEC USEC_PER_SEC
#define RESTART_USEC (10 * USEC_PER_SEC)

/* Returns 1 if the profile has changed. */
static int read_events(struct profile_watch *changes)
{
    hwprobe_record *record;
    bool changed = false;
    int r = 0;

    while (changes->watch && (r = hwprobe_watch_next(changes->watch, &record)) > 0) {
        cleanup(doc_freep) json_object *event = record_doc(record);

        if (doc_is(event, "type", "daemon_stopped")) {
            changes->daemon_runs = false;
            changes->daemon_due_back = now_usec(CLOCK_MONOTONIC) + RESTART_USEC;
        } else if (doc_is(event, "type", "daemon_started")) {
            changes->daemon_runs = true;
        }
        changed |= doc_is(event, "type", "profile_changed");
    }
    /* Asking would have the bus start a daemon that somebody has just stopped. */
    hwprobe_set_autostart(changes->context, changes->daemon_runs);
    return r < 0 ? r : changed;
}

int profile_watch_start(struct cli *cli, struct profile_watch *changes)
{
    changes->context = cli->context;

    int r = hwprobe_watch_new(cli->context, &changes->watch);
    changes->daemon_runs = r == 0;
    if ((r < 0 && r != -EOPNOTSUPP) || (r = read_events(changes)) < 0)
        return r;
    changes->daemon_due_back = 0;
    /* Without inotify the clock has to do. */
    changes->always_poll = dev_watch_open(cli_option(cli, "root"), true, &changes->nodes) < 0;
    return 0;
}

void profile_watch_clear(struct profile_watch *changes)
{
    hwprobe_watch_free(changes->watch);
    closep(&changes->nodes.fd);
}

int profile_watch_read(struct profile_watch *changes)
{
    bool nodes_changed = changes->nodes.fd >= 0 && dev_watch_read(&changes->nodes);

    return read_events(changes) ?: nodes_changed;
}

int profile_watch_wait(struct profile_watch *changes, uint64_t deadline)
{
    uint64_t next_poll = now_usec(CLOCK_MONOTONIC) + POLL_USEC;
    bool changed = false;

    for (;;) {
        int r = profile_watch_read(changes);
        if (r < 0)
            return r;
        changed |= r > 0;

        uint64_t look_at = changed                                         ? 0
                           : changes->daemon_runs && !changes->always_poll ? UINT64_MAX
                                                                           : next_poll;
        if (!changes->daemon_runs)
            look_at = MAX(look_at, changes->daemon_due_back);

        uint64_t now = now_usec(CLOCK_MONOTONIC), until = MIN(look_at, deadline);
        if (now >= until)
            return now < deadline;

        struct pollfd fds[] = {
            { .fd = changes->watch ? hwprobe_watch_fd(changes->watch) : -1, .events = POLLIN },
            { .fd = changes->nodes.fd, .events = POLLIN },
        };
        poll(fds, ELEMENTS(fds), (int)MIN((until - now) / USEC_PER_MSEC + 1, (uint64_t)INT32_MAX));
    }
}
