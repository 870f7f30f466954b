/*
 * hwprobe-klog: the one part of hwprobe that may read the kernel's log. It takes no input, and
 * writes to stdout only those of the kernel's own records that bear on an accelerator's health.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "log/parsers.h"

static int fail(const char *what, int r)
{
    fprintf(stderr, "hwprobe-klog: cannot %s " KMSG_PATH ": %s\n", what, strerror(-r));
    return EXIT_FAILURE;
}

/* False once nobody listens any more. */
static bool await_record(int fd)
{
    struct pollfd watched[] = { { fd, POLLIN }, { STDOUT_FILENO, 0 } };

    return fflush(stdout) == 0 && TEMP_FAILURE_RETRY(poll(watched, 2, -1)) > 0 &&
           !watched[1].revents;
}

/* So that a later daemon can tell whether it has missed records. Rarely, since each line wakes this
 * one. */
static void tell_progress(struct kmsg_stream *stream, bool is_first)
{
    enum { RECORDS_PER_LINE = 128 };
    static int64_t told;

    if (is_first)
        printf(KMSG_FIRST "%" PRId64 "\n", stream->first_seq);
    if (stream->was_overrun)
        puts(KMSG_OVERRUN);
    if (is_first || stream->last_seq - told >= RECORDS_PER_LINE)
        printf(KMSG_LAST "%" PRId64 "\n", told = stream->last_seq);
    stream->was_overrun = false;
}

int main(int argc, char **argv)
{
    static struct kmsg_stream stream;
    struct log_entry entry;
    const char *line;
    int r;

    if (argc > 1) {
        fputs("hwprobe-klog is started for hwprobed by its socket; see hwprobe-klog(8).\n", stderr);
        return 2;
    }
    if ((stream.fd = open(KMSG_PATH, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0)
        return fail("open", negative_errno());

    for (bool is_reading_back = true;; is_reading_back = false) {
        while ((r = kmsg_next_line(&stream, &line)) == 0)
            if (log_parse(line, &entry))
                puts(line);
        if (r != -EAGAIN && r != -ENODATA)
            return fail("read", r);
        tell_progress(&stream, is_reading_back);
        if (is_reading_back)
            puts(stream.lacks_start ? KMSG_READ_FROM_LATER : KMSG_READ_FROM_BOOT);
        if (r == -ENODATA || !await_record(stream.fd))
            return EXIT_SUCCESS;
    }
}
