#include "client/look.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "device/drivers.h"
#include "probe/health/checks.h"

#define TICK_USEC (100 * USEC_PER_MSEC)
#define RETRY_USEC (60 * USEC_PER_SEC)

/* A scan keeps large tables on the stack, and musl's threads get 128 KiB. */
enum { MOST_TRIES = 3, STACK_SIZE = 4 * MIB };

/* In memory that a forked runner shares. */
struct look_progress {
    atomic_uint steps;
    atomic_uint budget_msec;
    char step[128];
};

void shared_config_unref(struct shared_config *config)
{
    if (!config || --config->references > 0)
        return;
    config_clear(&config->values);
    free(config);
}

void look_unrefp(struct look **pointer)
{
    struct look *look = steal(*pointer);

    if (!look || --look->references > 0)
        return;
    if (look->progress != MAP_FAILED)
        munmap(look->progress, sizeof *look->progress);
    closep(&look->done[0]);
    closep(&look->done[1]);
    probe_clear(&look->probe);
    shared_config_unref(look->config);
    sensors_clear(&look->previous_sensors);
    sensors_clear(&look->sensors);
    strv_clear(&look->stuck);
    json_object_put(look->profile);
    json_object_put(look->evidence);
    json_object_put(look->warnings);
    free(look);
}

void stuck_hardware_clear(struct stuck_hardware *stuck)
{
    strv_clear(&stuck->steps);
    look_unrefp(&stuck->abandoned);
}

static void begin_step(void *userdata, const char *step, uint64_t budget_usec)
{
    struct look_progress *progress = userdata;

    TEXT_COPY(progress->step, step);
    progress->budget_msec = (unsigned)MIN(budget_usec / USEC_PER_MSEC, (uint64_t)INT32_MAX);
    progress->steps++;
}

static int copy_sensors(const struct sensors *sensors, struct sensors *copy)
{
    struct sensor *items = calloc(sensors->count + 1, sizeof *items);

    if (!items)
        return -ENOMEM;
    for (size_t i = 0; i < sensors->count; i++)
        items[i] = sensors->items[i];
    *copy = *sensors;
    copy->items = items;
    return 0;
}

static int look_new(const struct look_request *request, const struct strv *stuck,
                    struct error *error, struct look **ret_look)
{
    cleanup(look_unrefp) struct look *look = malloc(sizeof *look);
    const struct probe *probe = request->probe;

    if (!look)
        return -ENOMEM;
    *look = (struct look){
        .references = 1,
        .progress = mmap(NULL, sizeof *look->progress, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0),
        .done = { -1, -1 },
        .config = request->config,
        .with_sensors = request->with_sensors,
    };
    look->config->references++;
    look->probe = (struct probe){
        .config = &look->config->values,
        .helper = strdup(probe->helper),
        .previous = probe->previous ? doc_copy(probe->previous) : NULL,
        .answers = probe->answers ? doc_copy(probe->answers) : NULL,
        .trust_answers = probe->trust_answers,
        .never_wake = probe->never_wake,
        .skip_windows = probe->skip_windows,
        .watcher = { begin_step, look->progress, &look->stuck },
    };
    if (look->progress == MAP_FAILED || !look->probe.helper || pipe2(look->done, O_CLOEXEC) < 0)
        return negative_errno();
    begin_step(look->progress, "", probe_budget_usec(&look->probe));

    int r = root_open(request->root_folder, error, &look->probe.root)
                ?: copy_sensors(request->previous_sensors, &look->previous_sensors);
    STRV_FOREACH (step, stuck)
        keep_error(&r, strv_add(&look->stuck, step));
    if (r == 0)
        *ret_look = steal(look);
    return r;
}

static int keep_warnings(struct look *look)
{
    cleanup(strv_clear) struct strv warnings = { 0 };

    int r = probe_add_warnings(&look->probe, &warnings);
    look->warnings = doc_new_strings(&warnings);
    return look->warnings ? r : -ENOMEM;
}

void look_run(struct look *look)
{
    int r = -EAGAIN;

    for (int tries = 0; r == -EAGAIN && tries < MOST_TRIES; tries++)
        r = probe_machine(&look->probe, &look->error, &look->profile);
    r = r ?: keep_warnings(look) ?: checks_run(&look->probe, look->profile, NULL, &look->error, &look->evidence);

    /* A first probe has just had the tools' readings. */
    struct sampling sampling = { &look->probe, look->profile, &look->previous_sensors,
                                 look->probe.trust_answers };
    if (r == 0 && look->with_sensors)
        r = sensors_sample(&sampling, &look->error, &look->sensors);
    look->result = r;
}

static bool is_over(const struct look *look, uint64_t wait_usec)
{
    struct timespec wait = { .tv_nsec = (long)wait_usec * 1000 };

    return ppoll(&(struct pollfd){ look->done[0], POLLIN }, 1, &wait, NULL) > 0;
}

int look_await(const struct look *look, uint64_t deadline)
{
    uint64_t spent_usec = 0;
    unsigned steps = 0;

    for (uint64_t now; (now = now_usec(CLOCK_MONOTONIC)) < deadline;) {
        if (is_over(look, MIN(TICK_USEC, deadline - now)))
            return 0;

        /* No more than a tick at a time: while we were stopped or frozen, so was the look. */
        uint64_t waited = now_usec(CLOCK_MONOTONIC) - now;
        unsigned latest = look->progress->steps;
        spent_usec = latest == steps ? spent_usec + MIN(waited, TICK_USEC) : 0;
        steps = latest;
        if (spent_usec >= look->progress->budget_msec * USEC_PER_MSEC)
            return -EBUSY;
    }
    return -ETIMEDOUT;
}

static void *thread_main(void *userdata)
{
    cleanup(look_unrefp) struct look *look = userdata;

    look_run(look);
    /* Closing would not do, since the caller may have forked meanwhile. */
    if (write(look->done[1], "", 1) < 0)
        close(steal_fd(&look->done[1]));
    return NULL;
}

static int run_in_thread(struct look *look, uint64_t deadline)
{
    pthread_attr_t attributes;
    sigset_t all, before;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    look->references++;
    /* The caller's signals are not for our thread. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int r = -pthread_create(&thread, &attributes, thread_main, look);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (r < 0) {
        look->references--;
        return r;
    }

    r = look_await(look, deadline);
    if (r == 0)
        pthread_join(thread, NULL);
    else
        pthread_detach(thread);
    return r;
}

static bool has_entry(struct root *root, const char *folder, const char *prefix)
{
    cleanup(strv_clear) struct strv names = root_list(root, folder, prefix);

    return names.count;
}

/* It is a sensor's or an accelerator's driver that can hold a reader for good. */
static bool may_be_held(struct root *root)
{
    char seen[TEXT_SIZE] = "";

    if (has_entry(root, "/sys/class/thermal", "thermal_zone") ||
        has_entry(root, "/sys/class/hwmon", ""))
        return true;
    DRIVER_FOREACH (driver) {
        if (driver->tool && driver->tool->card_list && root_exists(root, driver->tool->card_list))
            return true;
        if (!driver->class || text_has_word(seen, driver->class))
            continue;
        if (root_exists(root, TEXT("/sys/class/%s", driver->class)))
            return true;
        text_append(seen, sizeof seen, " ", driver->class);
    }
    return false;
}

static int run_apart(const struct look_request *request, struct look *look)
{
    struct root *root = look->probe.root;
    /* A snapshot has only plain files. Running apart would add a fifth to a bare machine's time. */
    bool is_safe = !root_is_live(root) || (request->deadline == UINT64_MAX && !may_be_held(root));
    int r = is_safe ? -EAGAIN : (request->runner ?: run_in_thread)(look, request->deadline);

    /* At the limit of tasks, an answer with a risk is still better than none. */
    if (r != -EAGAIN)
        return r;
    look_run(look);
    return 0;
}

/* 0 if the next look can do without what hung. */
static int abandon(struct look *look, int why, struct stuck_hardware *stuck, struct error *error)
{
    const char *step = TEXT("%.*s", (int)sizeof look->progress->step, look->progress->step);

    look_unrefp(&stuck->abandoned);
    look->references++;
    stuck->abandoned = look;
    stuck->since = now_usec(CLOCK_MONOTONIC);
    if (why == -EBUSY && *step && !strv_contains(&stuck->steps, step))
        return strv_add(&stuck->steps, step);
    return error_set(error, -ETIMEDOUT, "%s did not answer in time", *step ? step : "the hardware");
}

int look_take(const struct look_request *request, struct stuck_hardware *stuck, struct error *error,
              struct look **ret_look)
{
    /* While the last reader is still held, another would only join it. */
    if (stuck->abandoned && now_usec(CLOCK_MONOTONIC) - stuck->since >= RETRY_USEC &&
        is_over(stuck->abandoned, 0))
        stuck_hardware_clear(stuck);

    for (;;) {
        cleanup(look_unrefp) struct look *look = NULL;

        int r = look_new(request, &stuck->steps, error, &look) ?: run_apart(request, look);
        if (r == 0 && look->result < 0)
            return error_set(error, look->result, "%s", error_text(&look->error, look->result));
        if (r == 0) {
            *ret_look = steal(look);
            return 0;
        }
        if (!look || (r != -EBUSY && r != -ETIMEDOUT) || (r = abandon(look, r, stuck, error)) < 0)
            return r;
    }
}
