/* Resume from suspend, after which any device may be different without a uevent. */
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "daemon/log.h"
#include "daemon/watch/watch.h"

static void resumed(struct watchers *watchers)
{
    watchers->pipeline->machine->monitor->resumed = true;
    scanner_notice(&watchers->pipeline->scanner, SCAN_ALL | NEED_FACTS);
}

static int on_sleep_signal(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
    int going_down;

    /* A signal addressed to us alone is not logind's, but some user's. */
    if (!sd_bus_message_get_destination(message) &&
        sd_bus_message_read(message, "b", &going_down) > 0 && !going_down)
        resumed(userdata);
    return 0;
}

static uint64_t time_asleep_usec(void)
{
    uint64_t awake = now_usec(CLOCK_MONOTONIC);

    return now_usec(CLOCK_BOOTTIME) - awake;
}

/* A timer that never expires, but that the kernel cancels when the clock jumps, as it does then. */
static int start_clock_watch(int fd)
{
    struct itimerspec never = { .it_value.tv_sec =
                                    sizeof(time_t) > 4 ? (time_t)(1LL << 33) : INT32_MAX };

    return timerfd_settime(fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, NULL);
}

static int on_clock_jump(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
    struct watchers *watchers = userdata;
    uint64_t asleep = time_asleep_usec(), expiries;

    if (read(fd, &expiries, sizeof expiries) >= 0 || start_clock_watch(fd) < 0)
        sd_event_source_set_enabled(source, SD_EVENT_OFF);
    /* Otherwise somebody only set the time. */
    if (asleep > watchers->asleep_usec + USEC_PER_SEC)
        resumed(watchers);
    watchers->asleep_usec = asleep;
    return 0;
}

int watch_logind(struct watchers *watchers, sd_bus *bus)
{
    return sd_bus_match_signal(bus, NULL, "org.freedesktop.login1", "/org/freedesktop/login1",
                               "org.freedesktop.login1.Manager", "PrepareForSleep", on_sleep_signal,
                               watchers);
}

/* logind speaks when the drivers' resume hooks have run. The clock is for systems without it. */
void watch_resume(struct watchers *watchers, sd_bus *bus)
{
    int r = watch_logind(watchers, bus);
    watchers->asleep_usec = time_asleep_usec();
    watchers->clock_fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);
    if (r >= 0 && (watchers->clock_fd < 0 || start_clock_watch(watchers->clock_fd) < 0))
        r = negative_errno();
    if (r >= 0)
        r = sd_event_add_io(watchers->pipeline->machine->event, NULL, watchers->clock_fd, EPOLLIN,
                            on_clock_jump, watchers);
    if (r < 0)
        log_line(LOG_WARNING, "Cannot watch for resume: %s", strerror(-r));
}
