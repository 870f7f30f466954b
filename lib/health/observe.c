#include "health/observe.h"

#include <inttypes.h>

#include "util/text.h"

#define RATE_WINDOW_USEC (60 * (int64_t)USEC_PER_SEC)

struct observation {
    enum finding finding;
    int64_t level, limit;
    const char *detail;
    int64_t began_usec;
    struct moment now;
};

static void end_state(struct device_health *health, const struct observation *seen)
{
    struct tracked_finding *tracked = device_health_find(health, seen->finding);

    if (!tracked)
        return;

    /* Unless a check has seen it hold, it came from the log, which may know better. */
    bool held = tracked->level;
    tracked->level = tracked->accepted_level = 0;
    if (held && (findings[seen->finding].flags & FINDING_PROVES_RESET))
        device_health_was_reset(health, seen->began_usec, seen->now.wall_usec);
    if (held)
        device_health_close(health, seen->finding);
}

static bool has_lasted(const struct device_health *health, struct tracked_finding *tracked,
                       struct moment now)
{
    const struct finding_row *row = &findings[tracked->finding];

    if (!health->was_checked && (row->flags & FINDING_AT_ONCE))
        return true;
    tracked->debounce_usec =
        tracked->debounce_usec ?: now.steady_usec + row->debounce_sec * (int64_t)USEC_PER_SEC;
    return now.steady_usec >= tracked->debounce_usec;
}

/* One that has worked in this boot has been unbound since, which somebody chose to do. */
static bool stopped_working(const struct device_health *health)
{
    return health->worked > health->worked_in_this_boot;
}

static int take_state(struct device_health *health, const struct observation *seen)
{
    if (seen->level <= 0 ||
        ((findings[seen->finding].flags & FINDING_IF_IT_WORKED) && !stopped_working(health))) {
        end_state(health, seen);
        return 0;
    }

    struct tracked_finding *tracked = device_health_track(health, seen->finding);
    if (!tracked)
        return -ENOMEM;
    tracked->level = seen->level;
    if (tracked->level == tracked->accepted_level) {
        device_health_close(health, seen->finding);
        return 0;
    }
    if (*seen->detail)
        TEXT_COPY(tracked->detail, seen->detail);
    if (tracked->count || !has_lasted(health, tracked, seen->now))
        return 0;
    tracked->debounce_usec = 0;
    return device_health_raise(health, seen->finding, NULL, seen->now.wall_usec);
}

static int take_supply(struct device_health *health, const struct observation *seen)
{
    struct tracked_finding *tracked = device_health_track(health, seen->finding);
    struct observation state = *seen;

    if (!tracked)
        return -ENOMEM;
    tracked->peak = MAX(tracked->peak, seen->level);

    int64_t expected = MAX(tracked->peak, seen->limit);
    state.level = expected - seen->level;
    state.detail = TEXT("%" PRId64 " of %" PRId64 " are up", seen->level, expected);
    return take_state(health, &state);
}

static int take_total(struct device_health *health, const struct observation *seen)
{
    const struct finding_row *row = &findings[seen->finding];
    struct tracked_finding *tracked = device_health_find(health, seen->finding);
    int64_t before = tracked ? tracked->total : 0;

    if (seen->level == before)
        return 0;
    /* A counter that has fallen has started again. */
    if (tracked && seen->level < before) {
        tracked->total = tracked->logged_total = 0;
        if (row->flags & FINDING_PROVES_RESET)
            device_health_was_reset(health, seen->began_usec, seen->now.wall_usec);
        else if (row->clears != CLEARS_PERSON && tracked->last_usec <= seen->began_usec)
            device_health_close(health, seen->finding);
    }
    if (!seen->level)
        return 0;

    /* The log may have told of the same errors already. */
    int64_t counted = tracked ? tracked->count : 0;
    int r = device_health_raise(health, seen->finding, seen->detail, seen->now.wall_usec);
    if (r < 0)
        return r;
    tracked = device_health_find(health, seen->finding);
    tracked->total = seen->level;
    tracked->count = MAX(counted, seen->level);
    return 0;
}

static int take_rate(struct device_health *health, const struct observation *seen)
{
    struct tracked_finding *tracked = device_health_track(health, seen->finding);

    if (!tracked)
        return -ENOMEM;

    int64_t errors = seen->level - tracked->mark,
            elapsed = seen->now.steady_usec - tracked->mark_usec;
    double minutes = (double)MAX(elapsed, RATE_WINDOW_USEC) / RATE_WINDOW_USEC;
    bool is_first = !tracked->mark_usec || errors < 0;
    bool too_many = !is_first && (double)errors >= (double)seen->limit * minutes;

    if (is_first || too_many || elapsed >= RATE_WINDOW_USEC) {
        tracked->mark = seen->level;
        tracked->mark_usec = seen->now.steady_usec;
    }
    return too_many ? device_health_raise(health, seen->finding,
                                          TEXT("%" PRId64 " or more errors a minute", seen->limit),
                                          seen->now.wall_usec)
                    : 0;
}

static int take(struct device_health *health, const char *kind, const struct observation *seen)
{
    struct tracked_finding *tracked = device_health_find(health, seen->finding);

    if (streq(kind, "total"))
        return take_total(health, seen);
    if (streq(kind, "part"))
        return seen->level > (tracked ? tracked->total : 0) ? take_total(health, seen) : 0;
    if (streq(kind, "rate"))
        return take_rate(health, seen);
    if (streq(kind, "supply"))
        return take_supply(health, seen);
    if (streq(kind, "refuted")) {
        /* Its counter, if it has one, is at 0. */
        int r = take_total(health, seen);

        if (tracked && tracked->last_usec <= seen->began_usec)
            device_health_close(health, seen->finding);
        return r;
    }
    if (tracked)
        tracked->peak = 0;
    return take_state(health, seen);
}

/* A driver that lets go of a device leaves the next one to start it afresh. */
static void take_binding(struct device_health *health, json_object *result, int64_t began_usec,
                         struct moment now)
{
    int64_t binding = doc_int(result, "binding");

    if (health->binding && binding != health->binding) {
        TRACKED_FOREACH (tracked, health) {
            tracked->peak = tracked->logged_total = 0;
            if (findings[tracked->finding].clears == CLEARS_RESET)
                tracked->level = 0;
        }
        device_health_was_reset(health, began_usec, now.wall_usec);
    }
    health->binding = binding;
}

/* Of a condition that could not be looked at: it has not been seen to last, nor to end. */
static void take_silence(struct device_health *health, struct tracked_finding *tracked,
                         bool is_unused)
{
    if (!tracked->level || (tracked->count && !is_unused))
        return;
    tracked->level = 0;
    device_health_close(health, tracked->finding);
}

int sightings_take(struct device_health *health, json_object *result, int64_t began_usec,
                   struct moment now)
{
    int r = 0;

    take_binding(health, result, began_usec, now);
    for (enum finding finding = FINDING_NONE + 1; finding < FINDING_COUNT; finding++) {
        json_object *one = doc_get(result, findings[finding].code);
        struct tracked_finding *tracked = device_health_find(health, finding);
        struct observation seen = { finding,
                                    doc_int(one, "level"),
                                    doc_int(one, "limit"),
                                    doc_string(one, "detail"),
                                    began_usec,
                                    now };

        if (one)
            keep_error(&r, take(health, doc_string(one, "kind"), &seen));
        else if (tracked && finding != FINDING_EXPECTATION_UNMET)
            take_silence(health, tracked, doc_bool(result, "unused"));
    }
    health->was_checked = true;
    return r;
}

int sightings_take_state(struct device_health *health, enum finding finding, int64_t level,
                         const char *detail, struct moment now)
{
    return take_state(health,
                      &(struct observation){ finding, level, 0, detail, now.wall_usec, now });
}
