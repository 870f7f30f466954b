/*
 * hwprobe-worker: does the reads that may hang, and alone loads vendors' libraries. It takes the
 * requests of monitor/protocol.h on its standard input, a socket, and gives each a thread.
 */
#include <malloc.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>

#include "device/drivers.h"
#include "device/drm_usage.h"
#include "monitor/channel.h"
#include "monitor/handlers.h"
#include "monitor/protocol.h"
#include "util/child.h"
#include "util/file.h"
#include "util/number.h"
#include "worker/backends.h"
#include "worker/thread.h"

static const struct {
    const char *name;
    void (*query)(struct query *query);
} backends[] = {
    { "nvml", query_nvml }, { "drm", query_drm },         { "gaudi", query_gaudi },
    { "xdna", query_xdna }, { "xpu-smi", query_xpu_smi },
};

static struct handlers handlers = HANDLERS_INIT;
static const char *root_folder;
static atomic_int n_threads;
static _Atomic uint64_t answered_usec;

/* Not exit(), because a library's destructors are one more place to hang. */
static _Noreturn void leave(int status)
{
    child_kill_running();
    _exit(status);
}

static void send_line(json_object *message)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct channel channel = { STDIN_FILENO };

    pthread_mutex_lock(&lock);
    if (!message || channel_send(&channel, message) < 0)
        leave(EXIT_FAILURE);
    while (channel_flush(&channel))
        poll(&(struct pollfd){ STDIN_FILENO, POLLOUT }, 1, -1);
    pthread_mutex_unlock(&lock);
}

static bool announce(struct worker_call *call, const char *name, uint64_t usec)
{
    cleanup(doc_freep) json_object *step = json_object_new_object();

    if (doc_set_int(step, "seq", doc_int(call->request, "seq")) == 0 &&
        doc_set_string(step, "step", name) == 0 &&
        doc_set_known_int(step, "usec", (int64_t)usec) == 0)
        send_line(step);
    return true;
}

static int handle_vendor(struct handlers *unused, struct worker_call *call)
{
    json_object *record = doc_get(call->request, "device"), *values = json_object_new_object();
    struct device device = { .driver = drivers_find(record) };
    struct query query = { call, &device, .groups = (unsigned)doc_int(call->request, "groups") };

    device_read(&device, record);
    device_read_sources(&device, record);
    query.node = TEXT("%.*s", (int)strcspn(device.nodes, " "), device.nodes);
    FOREACH (backend, backends)
        if (device.driver->backend && streq(backend->name, device.driver->backend->name))
            backend->query(&query);

    json_object *processes = sample_list(&query.sample, METRIC_PROCESSES);
    int r = doc_set(call->reply, "values", values);
    r = r ?: (processes ? processes_describe(call->root, processes) : 0);
    r = r ?: sample_to_record(&query.sample, query.groups, values);
    sample_clear(&query.sample);
    source_clear(&device.vendor_source);
    return r;
}

static void *answer(void *request)
{
    struct worker_call call = { .request = request, .announce = announce };

    if (root_open(root_folder, &call.error, &call.root) < 0)
        leave(EXIT_FAILURE);

    json_object *reply = handlers_answer(&handlers, &call, handle_vendor);
    send_line(reply);
    json_object_put(reply);
    json_object_put(request);
    root_free(call.root);
    answered_usec = now_usec(CLOCK_MONOTONIC);
    n_threads--;
    return NULL;
}

/* It may be stuck for good, and so must hold nothing of its parent's. */
static void close_inherited(void)
{
    cleanup(strv_clear) struct strv names = { 0 };
    int64_t fd;

    file_list("/dev/fd", "", &names);
    STRV_FOREACH (name, &names)
        if (parse_int(name, &fd) == 0 && fd > STDERR_FILENO)
            close((int)fd);
}

int main(int argc, char **argv)
{
    struct channel channel = { STDIN_FILENO };

    if (argc != 3 || !text_has_word("kernel vendor", argv[1])) {
        fputs(WORKER_PROGRAM " is run by hwprobed, hwprobectl and libhwprobe; see hwprobed(8).\n",
              stderr);
        return 2;
    }
    root_folder = argv[2];
    close_inherited();
    child_end_with_us();
#ifdef M_ARENA_MAX
    /* Or glibc gives each thread a heap of its own, and in time each keeps what one scan took. */
    mallopt(M_ARENA_MAX, 1);
#endif

    for (answered_usec = now_usec(CLOCK_MONOTONIC);;) {
        uint64_t idle = n_threads ? 0 : now_usec(CLOCK_MONOTONIC) - answered_usec;
        json_object *request;
        int r;

        if (idle >= WORKER_LINGER_USEC)
            leave(EXIT_SUCCESS);
        poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1,
             (int)((WORKER_LINGER_USEC - idle) / USEC_PER_MSEC + 1));
        while ((r = channel_receive(&channel, &request)) > 0) {
            n_threads++;
            worker_start_thread(answer, request);
        }
        if (r < 0)
            leave(r == -EPIPE ? EXIT_SUCCESS : EXIT_FAILURE);
    }
}
