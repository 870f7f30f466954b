/* Records in the format of /dev/kmsg, from the device, a snapshot's file or a socket. */
#pragma once

#include "util/base.h"

#define KMSG_PATH "/dev/kmsg"

/* hwprobe-klog says one of these once it has passed on all that the kernel had kept. */
#define KMSG_READ_FROM_BOOT "caught up"
#define KMSG_READ_FROM_LATER "caught up, but the oldest records were gone"

/* And these, with a number: of the first record that it read, and now and then of the last. */
#define KMSG_FIRST "first "
#define KMSG_LAST "last "

/* And this when the kernel has overwritten records before they were read. */
#define KMSG_OVERRUN "overrun"

/* The kernel refuses a read that has no room for its longest record. */
enum { KMSG_LONGEST = 8192 };

struct kmsg_record {
    int64_t seq;
    int64_t usec;     /* since the boot */
    const char *text; /* points into the line */
};

/* How far the log has been taken in. A zeroed one is before the first record. */
struct log_mark {
    int64_t is_set, seq, usec;
};

static inline bool log_mark_covers(const struct log_mark *mark, const struct kmsg_record *record)
{
    return mark->is_set && record->seq <= mark->seq && record->usec <= mark->usec;
}

/* False unless it is a record of the kernel's own. What a program writes has another facility. */
bool kmsg_parse(const char *line, struct kmsg_record *ret_record);

/* Cuts what it reads into lines, and drops those that are too long for a record. */
struct kmsg_stream {
    int fd; /* owned; -1 if none */
    size_t start, end;
    bool skipping;
    bool has_begun;
    bool lacks_start; /* the first record was not the boot's first */
    bool was_overrun; /* the reader's to clear */
    int64_t first_seq, last_seq;
    char buffer[2 * KMSG_LONGEST];
};

/*
 * The next line, which lasts until the next call. -EAGAIN if there is none yet, and -ENODATA at the
 * end of a file or socket. Records that the kernel has overwritten are passed over.
 */
int kmsg_next_line(struct kmsg_stream *stream, const char **ret_line);

static inline void kmsg_clear(struct kmsg_stream *stream)
{
    closep(&stream->fd);
}
