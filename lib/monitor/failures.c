#include "monitor/failures.h"

void failures_note(struct monitor *monitor, struct source *source, const struct outcome *outcome,
                   const char *name)
{
    enum status before = source->status;
    enum cause cause = source->cause;

    if (name && outcome->status == STATUS_TIMEOUT && !source->failures)
        monitor->warn(monitor->userdata, TEXT("%s does not answer; going on without it", name));
    source_update(source, outcome, monitor->clock.now_usec,
                  MIN(2 * monitor->config->check_usec, SOURCE_GIVE_UP_USEC));

    if (source->status != before)
        monitor->events |= MONITOR_CHANGED;
    monitor->is_stale |= (source->status == STATUS_LOST) != (before == STATUS_LOST) ||
                         (before == STATUS_LOST && source->cause != cause);
}

bool failures_may_retry(struct monitor *monitor, struct source *source)
{
    uint64_t now = monitor->clock.now_usec;

    if (!source->failures)
        return true;
    if (now < source->retry_usec || monitor->never_retries)
        return false;
    if (!workers_has(&monitor->workers, source->held_worker))
        return true;

    /* Another thread would only join it, and it is as good as a try. */
    if (now - source->failing_since >= SOURCE_GIVE_UP_USEC)
        failures_note(monitor, source,
                      &(struct outcome){ STATUS_TIMEOUT, .began.steady_usec = (int64_t)now,
                                         .is_shared = source->failure_is_shared },
                      NULL);
    return false;
}

void failures_begin_steps(struct monitor *monitor, struct stepped *work)
{
    strv_clear(&work->skip);
    for (size_t i = 0; i < monitor->n_hung; i++)
        if (monitor->hung[i].of == work && !failures_may_retry(monitor, &monitor->hung[i].source))
            strv_add(&work->skip, monitor->hung[i].name);
}

static struct source *find_step(struct monitor *monitor, const struct stepped *work,
                                const char *name)
{
    for (size_t i = 0; i < monitor->n_hung; i++)
        if (streq(monitor->hung[i].name, name))
            return &monitor->hung[i].source;
    if (array_grow(&monitor->hung, monitor->n_hung, sizeof *monitor->hung) < 0)
        return NULL;

    struct hung_step *step = &monitor->hung[monitor->n_hung++];
    *step = (struct hung_step){ .of = work };
    TEXT_COPY(step->name, name);
    return &step->source;
}

int failures_add_step(struct monitor *monitor, struct stepped *work, const struct request *request,
                      struct source *source)
{
    if (!request->step[0] || strv_contains(&work->skip, request->step))
        return error_set(&work->error, -ETIMEDOUT, "reading the machine hung");
    if (!(source = source ?: find_step(monitor, work, request->step)))
        return -ENOMEM;

    source->held_worker = request->worker_id;
    failures_note(monitor, source, &(struct outcome){ STATUS_TIMEOUT, GROUP_FACTS, request->began },
                  request->step);
    return strv_add(&work->skip, request->step);
}

void failures_end_steps(struct monitor *monitor, const struct stepped *work)
{
    for (size_t i = monitor->n_hung; i-- > 0;)
        if (monitor->hung[i].of == work && !strv_contains(&work->skip, monitor->hung[i].name))
            monitor->hung[i] = monitor->hung[--monitor->n_hung];
}
