#include "monitor/workers.h"

#include <signal.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "monitor/channel.h"
#include "monitor/handlers.h"
#include "monitor/kernel_sample.h"
#include "monitor/protocol.h"
#include "util/child.h"
#include "util/libexec.h"

struct worker {
    struct worker *next;
    struct channel channel; /* closed once its last thread has gone */
    int64_t id;
    pid_t pid;
    bool for_vendor, is_shared, is_shut, has_answered;
    size_t n_requests;
    uint64_t heard_usec; /* by the running clock */
};

void workers_init(struct workers *workers)
{
    workers->epoll_fd = -1;
    workers->owner = getpid();
    workers->handlers = (struct handlers)HANDLERS_INIT;
}

int workers_fd(struct workers *workers)
{
    struct epoll_event readable = { EPOLLIN };

    if (workers->epoll_fd < 0 && (workers->epoll_fd = epoll_create1(EPOLL_CLOEXEC)) < 0)
        return negative_errno();
    if (workers->clock->fd >= 0)
        epoll_ctl(workers->epoll_fd, EPOLL_CTL_ADD, workers->clock->fd, &readable);
    return workers->epoll_fd;
}

static void flush(const struct workers *workers, struct worker *worker)
{
    struct epoll_event wanted = { EPOLLIN | (channel_flush(&worker->channel) ? EPOLLOUT : 0) };

    epoll_ctl(workers->epoll_fd, EPOLL_CTL_MOD, worker->channel.fd, &wanted);
}

static int spawn(struct workers *workers, const struct request *request, struct worker **ret_worker)
{
    cleanup(freep) struct worker *worker = calloc(1, sizeof *worker);
    int ends[2];

    workers->program = workers->program ?: libexec_find(WORKER_PROGRAM);
    if (!worker || !workers->program || workers_fd(workers) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return negative_errno();

    /* If it gets stuck, it must not hold a pipe open for whoever reads our errors. */
    cleanup(closep) int ours = ends[0], theirs = ends[1];
    const char *argv[] = { workers->program, request->for_vendor ? "vendor" : "kernel",
                           workers->root_folder ?: "/", NULL };
    int r = child_spawn(argv, NULL, (int[]){ theirs, -1, -1 }, &worker->pid);
    if (r < 0 ||
        epoll_ctl(workers->epoll_fd, EPOLL_CTL_ADD, ours, &(struct epoll_event){ EPOLLIN }) < 0)
        return r ?: negative_errno();

    *worker = (struct worker){ workers->list, { steal_fd(&ours) }, ++workers->last_id,
                               worker->pid,   request->for_vendor, !request->alone };
    *ret_worker = workers->list = steal(worker);
    return 0;
}

static void shut(struct worker *worker)
{
    /* A fork of the caller may have a copy of the socket, so closing would not do. */
    if (!worker->is_shut && worker->channel.fd >= 0) {
        shutdown(worker->channel.fd, SHUT_WR);
        if (worker->n_requests)
            kill(worker->pid, SIGCONT);
    }
    worker->is_shut = true;
}

static void detach(struct workers *workers, struct request *request)
{
    for (struct request **slot = &workers->requests; *slot; slot = &(*slot)->next) {
        if (*slot == request) {
            *slot = request->next;
            break;
        }
    }
    if (request->worker && !--request->worker->n_requests && !request->worker->is_shared)
        shut(request->worker);
    request->worker = NULL;
}

static void request_free(struct request *request)
{
    json_object_put(request->message);
    free(request);
}

static void end(struct workers *workers, struct request *request, enum status status,
                json_object *reply)
{
    detach(workers, request);
    request->on_end(request, status, reply);
    request_free(request);
}

static void begin_step(const struct workers *workers, struct request *request, const char *name,
                       uint64_t budget_usec)
{
    TEXT_COPY(request->step, name);
    request->step_began = workers->clock->running_usec;
    request->step_budget = budget_usec;
}

static bool may_enter_driver(struct worker_call *call, const char *name, uint64_t usec)
{
    return call->userdata;
}

/* False if it was about to enter a driver, and may not. */
static bool run_here(struct workers *workers, struct request *request, bool with_drivers)
{
    struct worker_call call = { .root = workers->root,
                                request->message,
                                .announce = may_enter_driver,
                                with_drivers ? workers : NULL };
    cleanup(doc_freep) json_object *reply =
        request->for_vendor ? NULL : handlers_answer(&workers->handlers, &call, NULL);

    if (!with_drivers && (!reply || doc_int(reply, "error") == -EWOULDBLOCK))
        return false;
    end(workers, request, reply ? STATUS_OK : STATUS_SKIPPED, reply);
    return true;
}

static void send_to_worker(struct workers *workers, struct request *request)
{
    struct worker *worker = request->alone ? NULL : workers->list;

    if (request->for_vendor && workers->is_inhibited) {
        end(workers, request, STATUS_SKIPPED, NULL);
        return;
    }
    while (worker &&
           (worker->is_shut || !worker->is_shared || worker->for_vendor != request->for_vendor))
        worker = worker->next;

    int r = worker ? 0 : spawn(workers, request, &worker);
    if (r < 0 || !worker) {
        workers->spawn_error = r;
        run_here(workers, request, true);
        return;
    }

    if (!worker->n_requests++)
        worker->heard_usec = workers->clock->running_usec;
    request->worker = worker;
    request->worker_id = worker->id;
    request->next = workers->requests;
    workers->requests = request;
    begin_step(workers, request, request->for_vendor ? STEP_LIBRARY : "", request->start_usec);
    if (channel_send(&worker->channel, request->message) < 0)
        end(workers, request, STATUS_SKIPPED, NULL);
    flush(workers, worker);
}

/* After a fork the workers are the parent's, and their requests are sent again. */
static void part_from_parent(struct workers *workers)
{
    if (workers->owner == getpid())
        return;

    workers->owner = getpid();
    closep(&workers->epoll_fd);
    workers->epoll_fd = -1;
    for (struct worker *worker = workers->list; worker; worker = worker->next) {
        channel_clear(&worker->channel);
        worker->is_shut = worker->has_answered = true;
    }
}

void workers_start_early(struct workers *workers)
{
    struct worker *worker;

    /* The request that needs it tries again, and deals with a failure. */
    if (!workers->list)
        spawn(workers, &(struct request){ 0 }, &worker);
}

void workers_send(struct workers *workers, struct request request)
{
    struct request *copy = malloc(sizeof *copy);

    part_from_parent(workers);
    request.began = clock_moment(workers->clock);
    request.seq = ++workers->last_id;
    if (!copy || doc_set_int(request.message, "seq", request.seq) < 0) {
        request.on_end(&request, STATUS_SKIPPED, NULL);
        json_object_put(request.message);
        free(copy);
        return;
    }

    *copy = request;
    if (workers->isolation == ISOLATE_ALL ||
        !run_here(workers, copy, workers->isolation == ISOLATE_NOTHING))
        send_to_worker(workers, copy);
}

static struct request *first_request_of(const struct workers *workers, const struct worker *worker)
{
    struct request *request = workers->requests;

    while (request && request->worker != worker)
        request = request->next;
    return request;
}

static void resend_all(struct workers *workers, struct worker *worker, bool alone)
{
    shut(worker);
    for (struct request *request; (request = first_request_of(workers, worker));) {
        detach(workers, request);
        request->alone |= alone;

        send_to_worker(workers, request);
    }
}

static void end_all(struct workers *workers, struct worker *worker, enum status status)
{
    shut(worker);
    for (struct request *request; (request = first_request_of(workers, worker));)
        end(workers, request, status, NULL);
}

static void take_message(struct workers *workers, struct worker *worker, json_object *message)
{
    int64_t seq = doc_int(message, "seq");
    json_object *step = doc_get(message, "step");
    struct request *request = workers->requests;

    while (request && (request->seq != seq || request->worker != worker))
        request = request->next;
    worker->heard_usec = workers->clock->running_usec;
    worker->has_answered |= !step;
    if (!request)
        return;

    /* A library starts its devices one at a time, so each that is done gives the rest more time. */
    if (streq(request->step, STEP_DEVICE))
        for (struct request *other = workers->requests; other; other = other->next)
            if (other->worker == worker && streq(other->step, STEP_DEVICE))
                other->step_began = workers->clock->running_usec;

    const char *name = json_object_get_string(step);
    if (step)
        begin_step(workers, request, name,
                   (uint64_t)doc_int(message, "usec")
                       ?: *name || request->for_vendor ? request->budget_usec
                                                       : request->start_usec);
    else
        end(workers, request, STATUS_OK, message);
}

/* It has crashed or been killed, or it has exited for being idle just as a request was sent. */
static void take_exit(struct workers *workers, struct worker *worker)
{
    const struct request *request = first_request_of(workers, worker);

    /* Reading sysfs crashes nothing, so only a library that had got to a device can blame one. */
    bool blames_device = request && worker->for_vendor && !streq(request->step, STEP_LIBRARY);

    if (blames_device && !request->alone)
        resend_all(workers, worker, true);
    else if (request && !blames_device && worker->has_answered)
        resend_all(workers, worker, false);
    else
        end_all(workers, worker, blames_device ? STATUS_ERROR : STATUS_SKIPPED);
}

static void receive(struct workers *workers, struct worker *worker)
{
    int r = -EPIPE;

    if (worker->channel.fd >= 0) {
        for (json_object *message; (r = channel_receive(&worker->channel, &message)) > 0;
             json_object_put(message))
            take_message(workers, worker, message);
        if (worker->channel.output.data)
            flush(workers, worker);
    }
    if (r == 0)
        return;

    if (r == -EPIPE && worker->channel.fd >= 0) {
        epoll_ctl(workers->epoll_fd, EPOLL_CTL_DEL, worker->channel.fd, NULL);
        channel_clear(&worker->channel);
    }
    take_exit(workers, worker);
}

bool request_is_to_blame(const struct request *request)
{
    return request->worker->n_requests == 1 && !(request->for_vendor && request->step[0]);
}

static void check_deadlines(struct workers *workers, struct worker *worker)
{
    uint64_t now = workers->clock->running_usec;
    const struct request *late = workers->requests;

    while (late && (late->worker != worker || now - late->step_began < late->step_budget))
        late = late->next;

    /* More workers for the kernel cost little. Each start of a library is work for its driver. */
    bool is_blocked = !worker->for_vendor && now - worker->heard_usec >= PATIENCE_USEC;
    if (late && (worker->n_requests == 1 || streq(late->step, STEP_LIBRARY)))
        end_all(workers, worker, STATUS_TIMEOUT);
    else if (worker->n_requests > 1 && (late || is_blocked))
        resend_all(workers, worker, true);
}

/* Returns whether one that was shut has yet to be reaped. */
static bool forget_gone(struct workers *workers)
{
    bool some_stay = false;

    for (struct worker **slot = &workers->list, *worker; (worker = *slot);) {
        if (worker->channel.fd < 0 && !worker->n_requests &&
            waitpid(worker->pid, NULL, WNOHANG) != 0) {
            *slot = worker->next;
            free(worker);
        } else {
            some_stay |= worker->is_shut;
            slot = &worker->next;
        }
    }
    return some_stay;
}

void workers_dispatch(struct workers *workers)
{
    part_from_parent(workers);
    for (struct worker *worker = workers->list; worker; worker = worker->next) {
        receive(workers, worker);
        check_deadlines(workers, worker);
    }
    forget_gone(workers);
}

void workers_cancel(struct workers *workers, const struct device *device)
{
    for (struct request *request = workers->requests, *next; request; request = next) {
        next = request->next;
        if (device && request->device != device)
            continue;
        detach(workers, request);
        request_free(request);
    }
}

void workers_stop(struct workers *workers, bool for_vendor, bool busy_too)
{
    for (struct worker *worker = workers->list; worker; worker = worker->next)
        if (worker->for_vendor == for_vendor && worker->is_shared &&
            (busy_too || !worker->n_requests))
            resend_all(workers, worker, false);
}

bool workers_has(const struct workers *workers, int64_t id)
{
    for (const struct worker *worker = workers->list; worker; worker = worker->next)
        if (worker->id == id)
            return worker->channel.fd >= 0;
    return false;
}

bool workers_has_pid(const struct workers *workers, pid_t pid)
{
    for (const struct worker *worker = workers->list; worker; worker = worker->next)
        if (worker->pid == pid)
            return true;
    return false;
}

void workers_reap(struct workers *workers, uint64_t usec)
{
    uint64_t deadline = now_usec(CLOCK_MONOTONIC) + usec;

    for (useconds_t pause = 50; forget_gone(workers) && now_usec(CLOCK_MONOTONIC) < deadline;
         pause += pause / 2) {
        usleep(pause);
        for (struct worker *worker = workers->list; worker; worker = worker->next)
            if (worker->is_shut)
                receive(workers, worker);
    }
}

void workers_clear(struct workers *workers)
{
    part_from_parent(workers);
    for (struct worker *worker = workers->list; worker; worker = worker->next)
        shut(worker);
    workers_cancel(workers, NULL);
    workers_reap(workers, 100 * USEC_PER_MSEC);

    for (struct worker *worker; (worker = workers->list); free(worker)) {
        workers->list = worker->next;
        channel_clear(&worker->channel);
    }
    closep(&workers->epoll_fd);
    handlers_clear(&workers->handlers);
    free(workers->program);
}
