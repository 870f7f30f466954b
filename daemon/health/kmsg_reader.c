#include "daemon/health/kmsg_reader.h"

#include <limits.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "daemon/log.h"
#include "daemon/timer.h"
#include "health/from_log.h"

#define READ_BACK_USEC (10 * USEC_PER_SEC)

enum { LINES_PER_TURN = 2048 };

static void close_stream(struct kmsg_reader *reader)
{
    reader->source = sd_event_source_disable_unref(reader->source);
    if (reader->stream)
        kmsg_clear(reader->stream);
    free(steal(reader->stream));
    timer_stop(reader->turn_timer);
    reader->machine->monitor->health.log_reach = LOG_UNREAD;
}

static void complain(struct kmsg_reader *reader, const char *why)
{
    if (!reader->has_complained && root_is_live(reader->machine->monitor->root))
        log_line(
            LOG_WARNING,
            "Cannot read the kernel's log, so faults that show only there go unnoticed: %s. See "
            "hwprobe-klog(8).",
            why);
    reader->has_complained = true;
}

static void catch_up(struct kmsg_reader *reader, bool from_boot)
{
    if (!reader->is_reading_back)
        return;
    reader->is_reading_back = reader->has_complained = false;
    health_state_caught_up(&reader->machine->monitor->health, from_boot);
    reader->on_entry(reader->userdata, true, false);
}

static void note_loss(struct kmsg_reader *reader)
{
    reader->machine->monitor->health.log_has_gap = true;
    reader->on_entry(reader->userdata, true, false);
}

static void note_first(struct kmsg_reader *reader, int64_t seq)
{
    int64_t next = reader->machine->monitor->health.log_next_seq;

    if (next && seq > next)
        note_loss(reader);
}

/* A line of hwprobe-klog's own. */
static void take_progress(struct kmsg_reader *reader, const char *line)
{
    int64_t seq;

    if (startswith(line, KMSG_READ_FROM_BOOT))
        catch_up(reader, streq(line, KMSG_READ_FROM_BOOT));
    else if (streq(line, KMSG_OVERRUN))
        note_loss(reader);
    else if (log_skip_number(startswith(line, KMSG_FIRST), &seq))
        note_first(reader, seq);
    else if (log_skip_number(startswith(line, KMSG_LAST), &seq))
        reader->machine->monitor->health.log_next_seq = seq + 1;
}

/* The same where the daemon sees all records itself. */
static void take_own_progress(struct kmsg_reader *reader)
{
    struct kmsg_stream *stream = reader->stream;

    if (reader->is_reading_back && stream->has_begun)
        note_first(reader, stream->first_seq);
    if (stream->was_overrun)
        note_loss(reader);
    if (stream->has_begun)
        reader->machine->monitor->health.log_next_seq = stream->last_seq + 1;
    stream->was_overrun = false;
}

static void take_line(struct kmsg_reader *reader, const char *line)
{
    struct monitor *monitor = reader->machine->monitor;
    struct log_entry entry;

    if (reader->kind == FROM_SOCKET)
        take_progress(reader, line);
    if (!log_parse(line, &entry) ||
        (reader->is_reading_back && log_mark_covers(&reader->taken, &entry.record)))
        return;

    bool is_dated = reader->is_reading_back && reader->kind != FROM_FILE;
    bool is_news = health_state_add_log(&monitor->health, &entry,
                                        is_dated ? record_wall_usec(&entry.record)
                                                 : clock_moment(&monitor->clock).wall_usec) > 0;
    if (is_news || entry.parsed.finding)
        reader->on_entry(reader->userdata, is_news,
                         is_news && (entry.parsed.recovered || !entry.modules ||
                                     findings[entry.parsed.finding].severity > SEVERITY_INFO));
}

/* A few lines at a time, so that a flood does not keep callers waiting. True if more are there. */
static bool take_turn(struct kmsg_reader *reader)
{
    const char *line;
    int r = 0;

    for (int i = 0; i < LINES_PER_TURN && (r = kmsg_next_line(reader->stream, &line)) == 0; i++)
        take_line(reader, line);

    if (r == 0) {
        timer_set_in(reader->turn_timer, 0);
    } else if (r != (reader->kind == FROM_FILE ? -ENODATA : -EAGAIN)) {
        complain(reader, r == -ENODATA ? "its reader has stopped" : strerror(-r));
        close_stream(reader);
        reader->on_entry(reader->userdata, true, false);
    } else if (reader->kind != FROM_SOCKET) {
        take_own_progress(reader);
        catch_up(reader, reader->kind == FROM_FILE || !reader->stream->lacks_start);
    }
    return r == 0;
}

static int on_readable(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
    take_turn(userdata);
    return 0;
}

static int on_turn_timer(sd_event_source *source, uint64_t usec, void *userdata)
{
    take_turn(userdata);
    return 0;
}

/* Beside the runtime folder, which is the daemon's own: /run/hwprobe-klog.socket. */
static int connect_to_reader(const char *runtime_folder)
{
    cleanup(closep) int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = { AF_UNIX };

    TEXT_FORMAT(address.sun_path, "%s-klog.socket", runtime_folder);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) < 0)
        return negative_errno();
    return steal_fd(&fd);
}

static int open_stream(struct kmsg_reader *reader)
{
    struct machine *machine = reader->machine;
    struct root *root = machine->monitor->root;
    cleanup(closep) int fd =
        root_is_live(root) ? connect_to_reader(machine->options.runtime_folder) : -ENOENT;
    struct stat status;

    reader->kind = FROM_SOCKET;
    if (fd < 0) {
        if ((fd = root_open_stream(root, KMSG_PATH)) < 0)
            return fd;
        reader->kind = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? FROM_FILE : FROM_DEVICE;
    }
    if (!(reader->stream = calloc(1, sizeof *reader->stream)))
        return -ENOMEM;
    reader->stream->fd = steal_fd(&fd);
    reader->is_reading_back = true;
    reader->taken = machine->monitor->health.log_mark;
    return reader->kind == FROM_FILE
               ? 0
               : sd_event_add_io(machine->event, &reader->source, reader->stream->fd, EPOLLIN,
                                 on_readable, reader);
}

static bool file_was_replaced(const struct kmsg_reader *reader)
{
    cleanup(closep) int fd = root_open_stream(reader->machine->monitor->root, KMSG_PATH);
    struct stat ours, current;

    return fd < 0 || fstat(fd, &current) < 0 || fstat(reader->stream->fd, &ours) < 0 ||
           current.st_ino != ours.st_ino ||
           current.st_size < lseek(reader->stream->fd, 0, SEEK_CUR);
}

static void start_or_resume(struct kmsg_reader *reader)
{
    if (reader->stream && reader->kind == FROM_FILE && file_was_replaced(reader))
        close_stream(reader);

    int r = reader->stream ? 0 : open_stream(reader);
    if (r < 0) {
        complain(reader, strerror(-r));
        close_stream(reader);
    } else {
        take_turn(reader);
    }
}

static int on_file_event(sd_event_source *source, const struct inotify_event *event, void *userdata)
{
    if (!event->len || streq(event->name, basename(KMSG_PATH)))
        start_or_resume(userdata);
    return 0;
}

static void read_back(struct kmsg_reader *reader)
{
    uint64_t deadline = now_usec(CLOCK_MONOTONIC) + READ_BACK_USEC;

    for (uint64_t now;
         reader->stream && reader->is_reading_back && (now = now_usec(CLOCK_MONOTONIC)) < deadline;)
        if (!take_turn(reader) && reader->stream && reader->is_reading_back)
            poll(&(struct pollfd){ reader->stream->fd, POLLIN }, 1,
                 (int)((deadline - now) / USEC_PER_MSEC));
}

void kmsg_reader_follow(struct kmsg_reader *reader, bool wait)
{
    struct machine *machine = reader->machine;
    char folder[PATH_MAX];

    if (machine_override(machine) || !machine->monitor->health.log_matters) {
        reader->file_watch = sd_event_source_disable_unref(reader->file_watch);
        close_stream(reader);
        return;
    }
    if (!root_is_live(machine->monitor->root) && !reader->file_watch)
        sd_event_add_inotify(machine->event, &reader->file_watch,
                             TEXT_FORMAT(folder, "%s/dev", machine->options.root),
                             IN_MODIFY | IN_CREATE | IN_MOVED_TO | IN_ONLYDIR, on_file_event,
                             reader);
    start_or_resume(reader);
    if (wait)
        read_back(reader);
}

int kmsg_reader_init(struct kmsg_reader *reader)
{
    return timer_new(reader->machine->event, on_turn_timer, reader, &reader->turn_timer);
}

void kmsg_reader_clear(struct kmsg_reader *reader)
{
    if (reader->stream)
        close_stream(reader);
    sd_event_source_unref(reader->file_watch);
    sd_event_source_unref(reader->turn_timer);
}
