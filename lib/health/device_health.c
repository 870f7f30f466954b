#include "health/device_health.h"

#include "util/text.h"

#define MINUTE_USEC (60 * (int64_t)USEC_PER_SEC)
#define NOTICE_QUIET_USEC (60 * MINUTE_USEC)
#define RATE_QUIET_USEC (10 * MINUTE_USEC)
#define RECURRENCE_USEC (MINUTE_USEC * 60 * 24 * 7)

/* A machine whose clock is not set starts each boot in 1970. */
#define CLOCK_IS_SET_USEC (MINUTE_USEC * 60 * 24 * 365)

void device_health_clear(struct device_health *health)
{
    free(health->entries);
    *health = (struct device_health){ 0 };
}

struct tracked_finding *device_health_find(const struct device_health *health, enum finding finding)
{
    TRACKED_FOREACH (tracked, health)
        if (tracked->finding == finding)
            return tracked;
    return NULL;
}

struct tracked_finding *device_health_track(struct device_health *health, enum finding finding)
{
    struct tracked_finding *tracked = device_health_find(health, finding);

    if (tracked || array_grow(&health->entries, health->n_entries, sizeof *tracked) < 0)
        return tracked;
    health->entries[health->n_entries] = (struct tracked_finding){ finding };
    return &health->entries[health->n_entries++];
}

/* Each detail once, while there is room for it whole. */
static void add_detail(struct tracked_finding *tracked, const char *detail)
{
    if (detail && *detail && !strstr(TEXT("; %s; ", tracked->detail), TEXT("; %s; ", detail)) &&
        strlen(tracked->detail) + strlen(detail) + strlen("; ") < sizeof tracked->detail / 2)
        text_append(tracked->detail, sizeof tracked->detail, "; ", detail);
}

static void count_one(struct tracked_finding *tracked, const char *detail, int64_t wall_usec)
{
    if (!tracked->count)
        tracked->since_usec = wall_usec;
    tracked->count = MIN(tracked->count, INT32_MAX) + 1;
    tracked->last_usec = wall_usec;
    add_detail(tracked, detail);
}

int device_health_raise(struct device_health *health, enum finding finding, const char *detail,
                        int64_t wall_usec)
{
    struct tracked_finding *tracked = device_health_track(health, finding);

    if (!tracked)
        return -ENOMEM;

    bool is_in_order = tracked->cured_before_usec <= tracked->cured_usec &&
                       tracked->cured_usec <= MAX(wall_usec, 1);
    bool recurs = !tracked->count && tracked->cured_before_usec && is_in_order &&
                  wall_usec - tracked->cured_before_usec < RECURRENCE_USEC;
    count_one(tracked, detail, wall_usec);
    if (!recurs)
        return 0;
    if (!(tracked = device_health_track(health, FINDING_RECURRING)))
        return -ENOMEM;
    count_one(tracked, findings[finding].code, wall_usec);
    return 0;
}

static void close_finding(struct tracked_finding *tracked)
{
    tracked->count = tracked->since_usec = tracked->last_usec = tracked->debounce_usec = 0;
    tracked->detail[0] = '\0';
}

void device_health_close(struct device_health *health, enum finding finding)
{
    struct tracked_finding *tracked = device_health_find(health, finding);

    if (tracked)
        close_finding(tracked);
}

/* A program can bring about what only degrades a device, so that never condemns one. */
static void cure(struct tracked_finding *tracked, int64_t wall_usec)
{
    if (tracked->count && findings[tracked->finding].severity == SEVERITY_FAILED) {
        tracked->cured_before_usec = tracked->cured_usec;
        tracked->cured_usec = MAX(wall_usec, 1);
    }
    close_finding(tracked);
}

void device_health_was_reset(struct device_health *health, int64_t before_usec, int64_t wall_usec)
{
    TRACKED_FOREACH (tracked, health)
        if (findings[tracked->finding].clears == CLEARS_RESET && !tracked->level &&
            tracked->last_usec <= before_usec)
            cure(tracked, wall_usec);
}

void device_health_log_says_reset(struct device_health *health, int64_t wall_usec)
{
    TRACKED_FOREACH (tracked, health) {
        /* A replay's counters have no date, and were read after its log's last line. */
        bool counted_since =
            tracked->total && (!tracked->last_usec || tracked->last_usec > wall_usec);

        if (findings[tracked->finding].clears == CLEARS_RESET && !tracked->level && !counted_since)
            cure(tracked, wall_usec);
    }
}

void device_health_note_sleep(struct device_health *health)
{
    struct tracked_finding *tracked = device_health_find(health, FINDING_RESUME_FAILED);

    if (tracked)
        tracked->has_slept = tracked->count;
}

void device_health_note_resume(struct device_health *health)
{
    struct tracked_finding *tracked = device_health_find(health, FINDING_RESUME_FAILED);

    if (tracked && tracked->has_slept && !tracked->level)
        close_finding(tracked);
}

void device_health_was_replugged(struct device_health *health)
{
    TRACKED_FOREACH (tracked, health) {
        enum clearing clears = findings[tracked->finding].clears;

        if ((clears == CLEARS_RESET || clears == CLEARS_REBOOT) && !tracked->level &&
            !tracked->total)
            close_finding(tracked);
    }
}

void device_health_was_rebooted(struct device_health *health, int64_t wall_usec)
{
    health->binding = health->worked_in_this_boot = health->last_xid = 0;
    TRACKED_FOREACH (tracked, health) {
        enum clearing clears = findings[tracked->finding].clears;

        tracked->total = tracked->logged_total = tracked->mark_usec = tracked->peak = 0;
        /* No boot mends memory, and the device may not be fit to be asked after this one. */
        if (clears == CLEARS_PERSON || tracked->finding == FINDING_REMAP_FAILED)
            continue;
        tracked->level = 0;
        if ((clears == CLEARS_RESET || clears == CLEARS_REBOOT) && wall_usec >= CLOCK_IS_SET_USEC)
            cure(tracked, wall_usec);
        else
            close_finding(tracked);
    }
}

void device_health_age(struct device_health *health, int64_t wall_usec)
{
    TRACKED_FOREACH (tracked, health) {
        const struct finding_row *row = &findings[tracked->finding];

        /* The clock was set back, so all that is known is that it happened before now. */
        if (row->clears != CLEARS_QUIET && wall_usec &&
            tracked->last_usec > wall_usec + MINUTE_USEC)
            tracked->last_usec = 1;
        if (row->clears != CLEARS_QUIET || !tracked->count)
            continue;
        /* A clock that was set back must not make it last. */
        tracked->last_usec = MIN(tracked->last_usec, wall_usec);
        if (wall_usec - tracked->last_usec >=
            (row->severity == SEVERITY_INFO ? NOTICE_QUIET_USEC : RATE_QUIET_USEC))
            close_finding(tracked);
    }
}

/* The ports that it names count as never active, and so are held to what they do next. */
static void accept_ports(struct device_health *health, struct tracked_finding *tracked)
{
    for (size_t i = 0; i < MOST_PORTS; i++)
        if (tracked->level >> i & 1)
            health->ports[i].best_mbps = 0;
    tracked->level = 0;
}

int device_health_acknowledge(struct device_health *health)
{
    int cleared = 0;

    TRACKED_FOREACH (tracked, health) {
        if (tracked->level && !(findings[tracked->finding].flags & FINDING_ACCEPTABLE))
            continue;
        if (tracked->count) {
            cleared++;
            if (tracked->finding == FINDING_PORT_DOWN || tracked->finding == FINDING_PORT_SLOW)
                accept_ports(health, tracked);
            tracked->accepted_level = tracked->level;
            close_finding(tracked);
        }
        tracked->cured_usec = tracked->cured_before_usec = 0;
    }
    return cleared;
}
