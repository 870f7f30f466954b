#include "cli/record/trace_writer.h"

#include <fcntl.h>
#include <inttypes.h>

#include "util/file.h"
#include "util/text.h"

#define CLOSING "\n]}\n"

enum { FLUSH_SIZE = 256 * KIB };

char *format_thousandths(char buffer[32], int64_t thousandths)
{
    return text_format(buffer, 32, "%s%lld.%03lld", thousandths < 0 ? "-" : "",
                       llabs(thousandths / 1000), llabs(thousandths % 1000));
}

json_object *new_thousandths(int64_t thousandths)
{
    return json_object_new_double_s((double)thousandths / 1000, FORMAT_THOUSANDTHS(thousandths));
}

/* Of several tries, the one that was interrupted least. */
static int64_t measure_base_nsec(void)
{
    uint64_t narrowest = UINT64_MAX;
    int64_t base = 0;

    for (int i = 0; i < 5; i++) {
        uint64_t before = now_usec(CLOCK_MONOTONIC), real = now_usec(CLOCK_REALTIME);
        uint64_t width = now_usec(CLOCK_MONOTONIC) - before;

        if (width < narrowest)
            base = (int64_t)real - (int64_t)(before + width / 2);
        narrowest = MIN(narrowest, width);
    }
    return base * 1000;
}

int trace_open(const char *path, struct trace *trace)
{
    const int flags = O_WRONLY | O_CREAT | O_NOCTTY;

    trace->path = path;
    trace->fd = open(path, flags | O_EXCL | O_CLOEXEC, 0666);
    trace->is_new = trace->fd >= 0;
    if (!trace->is_new && errno == EEXIST)
        trace->fd = open(path, flags | O_CLOEXEC, 0666);
    return trace->fd < 0 || fstat(trace->fd, &trace->file) < 0 ? negative_errno() : 0;
}

void trace_begin(struct trace *trace)
{
    trace->is_new = false;
    trace->base_nsec = measure_base_nsec();
    if (S_ISREG(trace->file.st_mode) && ftruncate(trace->fd, 0) < 0)
        trace->failure = negative_errno();

    /* torch's tools look for the base in the first place, and viztracer in the second. */
    const char *base = TEXT("\"baseTimeNanoseconds\":%" PRId64, trace->base_nsec);
    const char *opening = TEXT("{%s,\"viztracer_metadata\":{%s},\"traceEvents\":[", base, base);
    trace_add_text(trace, opening, strlen(opening));
    trace_flush(trace);
}

/* The next events overwrite the closing brackets. */
static int write_closing(struct trace *trace, off_t offset)
{
    if (lseek(trace->fd, offset, SEEK_SET) < 0)
        return negative_errno();

    int r = file_write_fd(trace->fd, CLOSING, strlen(CLOSING));
    return r == 0 && lseek(trace->fd, offset, SEEK_SET) < 0 ? negative_errno() : r;
}

void trace_flush(struct trace *trace)
{
    bool is_regular = S_ISREG(trace->file.st_mode);
    off_t end = trace->written + (off_t)trace->n_pending;

    if (trace->failure || !trace->n_pending)
        return;
    trace->failure = file_write_fd(trace->fd, trace->pending, trace->n_pending);
    trace->n_pending = 0;
    if (!trace->failure && is_regular)
        trace->failure = write_closing(trace, end);

    if (!trace->failure)
        trace->written = end;
    else if (is_regular && trace->written &&
             ftruncate(trace->fd, trace->written + (off_t)strlen(CLOSING)) == 0)
        write_closing(trace, trace->written);
}

int trace_close(struct trace *trace)
{
    if (trace->is_new)
        unlink(trace->path);
    if (trace->written && !S_ISREG(trace->file.st_mode))
        trace_add_text(trace, CLOSING, strlen(CLOSING));
    trace_flush(trace);
    if (trace->fd >= 0 && close(steal_fd(&trace->fd)) < 0 && !trace->failure)
        trace->failure = negative_errno();
    free(steal(trace->pending));
    return trace->failure;
}

void trace_add_text(struct trace *trace, const char *text, size_t size)
{
    if (!trace->path)
        return;
    if (!trace->failure && trace->n_pending + size > trace->room) {
        char *grown = realloc(trace->pending, trace->n_pending + size + FLUSH_SIZE);

        if (!grown) {
            trace->failure = -ENOMEM;
            return;
        }
        trace->pending = grown;
        trace->room = trace->n_pending + size + FLUSH_SIZE;
    }
    if (trace->failure)
        return;
    memcpy(trace->pending + trace->n_pending, text, size);
    trace->n_pending += size;
}

void trace_start_event(struct trace *trace)
{
    const char *separator = trace->n_events++ ? ",\n" : "\n";

    if (trace->n_pending >= FLUSH_SIZE)
        trace_flush(trace);
    trace_add_text(trace, separator, strlen(separator));
}

static json_object *new_event(const char *phase, const char *name, struct track track)
{
    cleanup(doc_freep) json_object *event = json_object_new_object();

    int r = doc_set_string(event, "ph", phase);
    keep_error(&r, doc_set_string(event, "name", name));
    keep_error(&r, doc_set_int(event, "pid", track.pid));
    keep_error(&r, doc_set_int(event, "tid", track.tid));
    return r < 0 ? NULL : steal(event);
}

/* `built` is what filling in the event returned. */
static void add_event(struct trace *trace, json_object *event, json_object *args, int built)
{
    const char *text =
        (built | doc_set(event, "args", json_object_get(args))) < 0 ? NULL : doc_format(event);

    if (!text) {
        trace->failure = trace->failure ?: -ENOMEM;
        return;
    }
    trace_start_event(trace);
    trace_add_text(trace, text, strlen(text));
}

static struct track own_track(void)
{
    return (struct track){ getpid(), getpid() };
}

void trace_label(struct trace *trace, struct track track, const char *kind, const char *name)
{
    cleanup(doc_freep) json_object *event = new_event("M", kind, track);
    cleanup(doc_freep) json_object *args = json_object_new_object();

    add_event(trace, event, args, doc_set_string(args, "name", name));
}

void trace_counter(struct trace *trace, const char *name, const char *unit, uint64_t usec,
                   int64_t thousandths)
{
    cleanup(doc_freep) json_object *event = new_event("C", name, own_track());
    cleanup(doc_freep) json_object *args = json_object_new_object();

    int r = doc_set(args, unit, new_thousandths(thousandths));
    keep_error(&r, doc_set_int(event, "ts", (int64_t)usec));
    add_event(trace, event, args, r);
}

void trace_instant(struct trace *trace, const char *name, uint64_t usec, json_object *args)
{
    cleanup(doc_freep) json_object *event = new_event("i", name, own_track());

    int r = doc_set_string(event, "cat", "hardware");
    keep_error(&r, doc_set_int(event, "ts", (int64_t)usec));
    keep_error(&r, doc_set_string(event, "s", "g"));
    add_event(trace, event, args, r);
}

void trace_slice(struct trace *trace, struct track track, const char *category, const char *name,
                 uint64_t start_usec, uint64_t end_usec, json_object *args)
{
    cleanup(doc_freep) json_object *event = new_event("X", name, track);

    int r = doc_set_string(event, "cat", category);
    keep_error(&r, doc_set_int(event, "ts", (int64_t)start_usec));
    keep_error(&r, doc_set_int(event, "dur", (int64_t)(MAX(end_usec, start_usec) - start_usec)));
    add_event(trace, event, args, r);
}
