/* The clock that the monitor goes by. A test can move it on, and so need not sleep. */
#pragma once

#include "util/base.h"

/* The wall clock dates findings. The monotonic one, which nobody sets, times what lasts seconds. */
struct moment {
    int64_t wall_usec, steady_usec;
};

/* Whoever waits for a deadline calls clock_tick() at least this often. */
#define CLOCK_TICK_USEC USEC_PER_SEC

struct clock {
    uint64_t now_usec;     /* CLOCK_MONOTONIC, as of the last tick */
    uint64_t running_usec; /* the same without the time in which this process was paused */
    uint64_t skipped_usec; /* by a test */
    int fd;                /* the FIFO in $HWPROBE_TEST_CLOCK, or -1 */
};

/* Each int64_t that a test writes to that FIFO moves the clock on by so many microseconds. */
void clock_open(struct clock *clock);
void clock_tick(struct clock *clock);
struct moment clock_moment(const struct clock *clock);
