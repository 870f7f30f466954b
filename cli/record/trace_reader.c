#include "cli/record/trace_reader.h"

#include "cli/record/json_stream.h"
#include "util/text.h"

struct trace_input {
    trace_event_handler *handler;
    void *userdata;
    struct trace_origin *origin;
    bool has_events;
};

/* Digit by digit where it can: a double holds Unix time only to a quarter of a microsecond. */
static bool parse_scaled(const char *text, int64_t scale, int64_t *ret_value)
{
    char *end;
    double rough = strtod(text, &end) * (double)scale;

    if (end == text || *end || !(rough > -(double)LIMIT_TRACE_NSEC) ||
        !(rough < (double)LIMIT_TRACE_NSEC))
        return false;
    if (text[strspn(text, "-.0123456789")]) {
        *ret_value = (int64_t)rough;
        return true;
    }

    const char *point = strchr(text, '.');
    int64_t value = llabs(strtoll(text, NULL, 10)) * scale;
    for (const char *digit = point ? point + 1 : ""; *digit && (scale /= 10); digit++)
        value += (*digit - '0') * scale;
    *ret_value = *text == '-' ? -value : value;
    return true;
}

/* Takes a number, which some writers put in quotes, and multiplies it by `scale`. */
static int take_time(struct json_stream *stream, const char *key, int64_t scale, int64_t *ret_nsec)
{
    size_t start = stream->size;
    char number[64] = "";

    int r = json_stream_take(stream, NULL, NULL);
    if (r < 0)
        return r;

    size_t quotes = stream->text[start] == '"', length = stream->size - start - 2 * quotes;
    if (length < sizeof number)
        memcpy(number, stream->text + start + quotes, length);
    if (!parse_scaled(number, scale, ret_nsec))
        return json_stream_refuse(stream, TEXT("\"%s\" is not a time", key));
    return 0;
}

static int visit_field(struct json_stream *stream, const char *key, void *userdata)
{
    struct trace_event *event = userdata;
    size_t start = stream->size;

    /* Null is how some writers say that an event has no time. */
    if (streq(key, "ts") && json_stream_peek(stream) != 'n') {
        int r = take_time(stream, key, 1000, &event->nsec);

        event->time_start = start;
        event->time_end = stream->size;
        return r;
    }

    int r = json_stream_take(stream, NULL, NULL);
    if (r == 0 && streq(key, "ph"))
        event->is_metadata = stream->size - start == 3 && stream->text[start + 1] == 'M';
    return r;
}

static int visit_event(struct json_stream *stream, const char *key, void *userdata)
{
    struct trace_input *reading = userdata;
    struct trace_event event = { 0 };

    if (json_stream_peek(stream) != '{' && stream->next != EOF)
        return json_stream_refuse(stream, "expected an event, which is a JSON object");

    stream->size = 0;
    stream->copying = true;
    int r = json_stream_take(stream, visit_field, &event);
    stream->copying = false;

    event.text = stream->text;
    event.size = stream->size;
    /* Some writers end the list with {}, to spare themselves the last comma. */
    return r < 0 || event.size == strlen("{}") ? r : reading->handler(reading->userdata, &event);
}

static int visit_base(struct json_stream *stream, const char *key, void *userdata)
{
    struct trace_origin *origin = userdata;

    if (!streq(key, "baseTimeNanoseconds"))
        return json_stream_take(stream, NULL, NULL);

    stream->size = 0;
    stream->copying = true;
    int r = take_time(stream, key, 1, &origin->base_nsec);
    stream->copying = false;
    origin->has_base |= r == 0;
    return r;
}

static int visit_top(struct json_stream *stream, const char *key, void *userdata)
{
    struct trace_input *reading = userdata;

    if (streq(key, "traceEvents") && json_stream_peek(stream) == '[') {
        reading->has_events = true;
        return json_stream_take(stream, visit_event, reading);
    }
    if (streq(key, "viztracer_metadata")) {
        reading->origin->is_viztracer = true;
        return json_stream_take(stream, visit_base, reading->origin);
    }
    return visit_base(stream, key, reading->origin);
}

static int read_document(struct json_stream *stream, struct trace_input *reading)
{
    enum { GZIP_MAGIC = 0x1f };
    int first = json_stream_peek(stream);

    if (first != '{' && first != '[')
        return error_set(stream->error, -EBADMSG, "%s",
                         first == EOF          ? "the file is empty"
                         : first == GZIP_MAGIC ? "the file is compressed; save it as plain .json"
                                               : "not a trace in JSON");

    int r = json_stream_take(stream, first == '{' ? visit_top : visit_event, reading);
    if (r < 0)
        return r;
    if (first == '{' && !reading->has_events)
        return error_set(stream->error, -EBADMSG, "not a trace: it has no list \"traceEvents\"");
    if (json_stream_peek(stream) != EOF)
        return json_stream_refuse(stream, "there is more after the end of the trace");
    return 0;
}

int trace_read(FILE *file, trace_event_handler *handler, void *userdata,
               struct trace_origin *origin, struct error *error)
{
    cleanup(json_stream_clear) struct json_stream stream = { file, error };
    struct trace_input reading = { handler, userdata, origin };

    *origin = (struct trace_origin){ 0 };

    int r = json_stream_start(&stream) ?: read_document(&stream, &reading);
    return ferror(file) ? error_set(error, -EIO, "line %zu: cannot be read", stream.line) : r;
}
