#include "log/kmsg.h"

#include <string.h>

#include "log/line.h"

/* The first number is eight times the facility, plus the level. */
enum { FIRST_USER_PRIORITY = 8 };

static bool parse_any(const char *line, int64_t *priority, struct kmsg_record *record)
{
    const char *at = log_skip(log_skip_number(line, priority), ",");

    at = log_skip(log_skip_number(at, &record->seq), ",");
    at = log_skip_number(at, &record->usec);
    record->text = at && (*at == ',' || *at == ';') ? log_skip(strchr(at, ';'), ";") : NULL;
    return record->text;
}

bool kmsg_parse(const char *line, struct kmsg_record *ret_record)
{
    struct kmsg_record record;
    int64_t priority;

    if (!parse_any(line, &priority, &record) || priority >= FIRST_USER_PRIORITY)
        return false;
    *ret_record = record;
    return true;
}

static int fill(struct kmsg_stream *stream)
{
    size_t kept = stream->end - stream->start;
    ssize_t got;

    if (kept >= KMSG_LONGEST) {
        stream->skipping = true;
        kept = 0;
    }
    memmove(stream->buffer, stream->buffer + stream->start, kept);
    stream->start = 0;
    stream->end = kept;

    do {
        got = read(stream->fd, stream->buffer + kept, sizeof stream->buffer - kept);
        stream->was_overrun |= got < 0 && errno == EPIPE && stream->has_begun;
    } while (got < 0 && (errno == EINTR || errno == EPIPE));
    if (got <= 0)
        return got < 0 ? negative_errno() : -ENODATA;
    stream->end += (size_t)got;
    return 0;
}

static void note_number(struct kmsg_stream *stream, const char *line)
{
    struct kmsg_record record;
    int64_t priority;

    if (!parse_any(line, &priority, &record))
        return;
    if (!stream->has_begun) {
        stream->lacks_start = record.seq > 0;
        stream->first_seq = record.seq;
    }
    stream->last_seq = record.seq;
    stream->has_begun = true;
}

int kmsg_next_line(struct kmsg_stream *stream, const char **ret_line)
{
    for (;;) {
        char *line = stream->buffer + stream->start;
        char *newline = memchr(line, '\n', stream->end - stream->start);

        if (!newline) {
            int r = fill(stream);
            if (r < 0)
                return r;
            continue;
        }

        bool is_whole = !stream->skipping && newline - line < KMSG_LONGEST;
        stream->skipping = false;
        stream->start += (size_t)(newline - line) + 1;
        *newline = '\0';
        if (is_whole) {
            note_number(stream, line);
            *ret_line = line;
            return 0;
        }
    }
}
