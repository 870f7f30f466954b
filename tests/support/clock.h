#pragma once

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "tests/support/harness.h"

/* Gives the monitor of each program that starts from now on a clock that the test can put forward.
 */
static inline void clock_take_over(void)
{
    ck_assert_int_eq(mkfifo("clock", 0600), 0);
    setenv("HWPROBE_TEST_CLOCK", format("%s/clock", getenv("PWD")), true);
}

/* Returns when the one monitor that runs has taken the step. */
static inline void clock_skip(unsigned seconds)
{
    cleanup(closep) int fd = open("clock", O_RDWR | O_CLOEXEC);
    uint64_t usec = seconds * USEC_PER_SEC;

    ck_assert_int_eq(write(fd, &usec, sizeof usec), sizeof usec);
    for (int unread = 1; ioctl(fd, FIONREAD, &unread) == 0 && unread;)
        usleep(1000);
}
