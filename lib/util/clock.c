#include "util/clock.h"

#include <fcntl.h>

void clock_open(struct clock *clock)
{
    const char *fifo = secure_getenv("HWPROBE_TEST_CLOCK");

    *clock = (struct clock){
        .now_usec = now_usec(CLOCK_MONOTONIC),
        .fd = fifo ? open(fifo, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1,
    };
}

void clock_tick(struct clock *clock)
{
    uint64_t now = now_usec(CLOCK_MONOTONIC) + clock->skipped_usec;
    uint64_t skip;

    /* In a paused VM or a frozen cgroup the clock runs on. No device is to blame for that. */
    clock->running_usec += MIN(now - clock->now_usec, CLOCK_TICK_USEC + CLOCK_TICK_USEC / 4);
    clock->now_usec = now;
    if (clock->fd < 0 || read(clock->fd, &skip, sizeof skip) != sizeof skip)
        return;

    clock->skipped_usec += skip;
    clock->running_usec += skip;
    clock->now_usec += skip;
}

struct moment clock_moment(const struct clock *clock)
{
    return (struct moment){ (int64_t)(now_usec(CLOCK_REALTIME) + clock->skipped_usec),
                            (int64_t)clock->now_usec };
}
