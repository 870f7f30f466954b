#include "daemon/health/health.h"

#include "daemon/log.h"
#include "daemon/timer.h"
#include "monitor/views.h"

/* However the log floods: five changes a second at most, and one for counts alone. */
#define NEWS_GAP_USEC (200 * USEC_PER_MSEC)
#define COUNT_GAP_USEC USEC_PER_SEC
#define BURST_USEC (20 * USEC_PER_MSEC)

static void on_entry(void *userdata, bool is_news, bool is_grave)
{
    struct health_updater *updater = userdata;
    uint64_t due = MAX(now_usec(CLOCK_MONOTONIC) + BURST_USEC,
                       updater->last_told + (is_news ? NEWS_GAP_USEC : COUNT_GAP_USEC));

    updater->has_news |= is_news;
    updater->is_grave |= is_grave;
    if (!updater->log_due || due < updater->log_due)
        timer_set(updater->log_timer, updater->log_due = due);
}

/* Counts alone reach the disk with the next check. */
static int on_log_timer(sd_event_source *source, uint64_t usec, void *userdata)
{
    struct health_updater *updater = userdata;
    bool has_news = updater->has_news, is_grave = updater->is_grave;

    updater->last_told = now_usec(CLOCK_MONOTONIC);
    updater->log_due = 0;
    updater->has_news = updater->is_grave = false;
    updater->on_need(updater->userdata, HEALTH_PUBLISH | (is_grave ? HEALTH_ASK_BACKENDS : 0));
    if (has_news)
        state_file_save(&updater->file, &updater->machine->monitor->health);
    return 0;
}

static void run_checks(struct monitor *monitor)
{
    int r = monitor->override ? 0 : view_update_health(monitor);

    if (r < 0)
        log_line(LOG_ERR, "Cannot judge the machine's health: %s", strerror(-r));
}

void health_updater_update(struct health_updater *updater, bool after_scan)
{
    run_checks(updater->machine->monitor);

    /* The first profile waits for the log, so that no gate opens on a fault from before. */
    if (after_scan)
        kmsg_reader_follow(&updater->reader, !updater->has_updated);

    /* Once more, so that old notices age before anyone hears of them. */
    if (!updater->has_updated)
        run_checks(updater->machine->monitor);
    updater->has_updated = true;
}

void health_updater_save(struct health_updater *updater)
{
    if (updater->has_updated && !machine_override(updater->machine))
        state_file_save(&updater->file, &updater->machine->monitor->health);
}

json_object *health_updater_record(struct health_updater *updater, const char *by)
{
    struct health_state *state = &updater->machine->monitor->health;
    json_object *ended = NULL;

    if (machine_override(updater->machine))
        return NULL;
    /* A cloned disk brings another machine's past along. */
    if (state->is_new_machine)
        history_clear(&updater->history);
    if (history_update(&updater->history, state, by, &ended) < 0)
        log_line(LOG_ERR, "Cannot add to the history: %s", strerror(ENOMEM));
    if (ended || state->is_new_machine)
        state_file_save_history(&updater->file, &updater->history);
    state->is_new_boot = state->is_new_machine = false;
    return ended;
}

int health_updater_acknowledge(struct health_updater *updater, const char *id, const char *user)
{
    /* What has ended by itself since the last change is not this person's doing. */
    json_object_put(health_updater_record(updater, NULL));

    int cleared = health_state_acknowledge(&updater->machine->monitor->health, id);

    if (cleared < 0)
        return cleared;
    log_line(LOG_NOTICE, "User %.64s acknowledged %s, which cleared %d finding%s.", user, id,
             cleared, cleared == 1 ? "" : "s");
    json_object_put(health_updater_record(updater, TEXT("acknowledged:%.64s", user)));
    state_file_save(&updater->file, &updater->machine->monitor->health);
    updater->on_need(updater->userdata, HEALTH_PUBLISH_NOW);
    return cleared;
}

int health_updater_init(struct health_updater *updater)
{
    struct machine *machine = updater->machine;

    updater->reader = (struct kmsg_reader){ machine, on_entry, updater };
    updater->file.folder = machine->options.state_folder;
    state_file_load(&updater->file, &machine->monitor->health);
    state_file_load_history(&updater->file, &updater->history);
    json_object_put(health_updater_record(updater, NULL));

    int r = timer_new(machine->event, on_log_timer, updater, &updater->log_timer);

    return r < 0 ? r : kmsg_reader_init(&updater->reader);
}

void health_updater_clear(struct health_updater *updater)
{
    health_updater_save(updater);
    kmsg_reader_clear(&updater->reader);
    state_file_clear(&updater->file);
    history_clear(&updater->history);
    sd_event_source_unref(updater->log_timer);
}
