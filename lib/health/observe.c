#include "health/observe.h"

#include <inttypes.h>

#include "util/text.h"

#define RATE_WINDOW_USEC (60 * (int64_t)USEC_PER_SEC)

static void end_state(struct device_health *health, enum finding finding,
                      const struct observation *seen, int64_t now)
{
    struct tracked_finding *tracked = device_health_find(health, finding);

    if (!tracked)
        return;

    /* Unless a check has seen it hold, it came from the log, which may know better. */
    bool held = tracked->level;
    tracked->level = tracked->accepted_level = 0;
    if (held && (findings[finding].flags & FINDING_PROVES_RESET))
        device_health_was_reset(health, seen->began.wall_usec, now);
    if (held)
        device_health_close(health, finding);
}

static bool has_lasted(const struct device_health *health, struct tracked_finding *tracked,
                       struct moment began)
{
    const struct finding_row *row = &findings[tracked->finding];

    if (!health->was_checked && (row->flags & FINDING_AT_ONCE))
        return true;
    tracked->debounce_usec =
        tracked->debounce_usec ?: began.steady_usec + row->debounce_sec * (int64_t)USEC_PER_SEC;
    return began.steady_usec >= tracked->debounce_usec;
}

/* One that has worked in this boot has been unbound since, which somebody chose to do. */
static bool stopped_working(const struct device_health *health)
{
    return health->worked > health->worked_in_this_boot;
}

static int take_state(struct device_health *health, enum finding finding,
                      const struct observation *seen, int64_t now)
{
    if (seen->level <= 0 ||
        ((findings[finding].flags & FINDING_IF_IT_WORKED) && !stopped_working(health))) {
        end_state(health, finding, seen, now);
        return 0;
    }

    struct tracked_finding *tracked = device_health_track(health, finding);
    if (!tracked)
        return -ENOMEM;
    tracked->level = seen->level;
    if (tracked->level == tracked->accepted_level) {
        device_health_close(health, finding);
        return 0;
    }
    if (*seen->detail)
        TEXT_COPY(tracked->detail, seen->detail);
    if (tracked->count || !(seen->is_certain || has_lasted(health, tracked, seen->began)))
        return 0;
    tracked->debounce_usec = 0;
    return device_health_raise(health, finding, NULL, now);
}

static int take_supply(struct device_health *health, enum finding finding,
                       const struct observation *seen, int64_t now)
{
    struct tracked_finding *tracked = device_health_track(health, finding);
    struct observation state = *seen;

    if (!tracked)
        return -ENOMEM;
    tracked->peak = MAX(tracked->peak, seen->level);

    int64_t expected = MAX(tracked->peak, seen->limit);
    state.level = expected - seen->level;
    TEXT_FORMAT(state.detail, "%" PRId64 " of %" PRId64 " are up", seen->level, expected);
    return take_state(health, finding, &state, now);
}

static int take_total(struct device_health *health, enum finding finding,
                      const struct observation *seen, int64_t now)
{
    const struct finding_row *row = &findings[finding];
    struct tracked_finding *tracked = device_health_find(health, finding);
    int64_t before = tracked ? tracked->total : 0;

    if (seen->level == before)
        return 0;
    /* A counter that has fallen has started again. */
    if (tracked && seen->level < before) {
        tracked->total = tracked->logged_total = 0;
        if (row->flags & FINDING_PROVES_RESET)
            device_health_was_reset(health, seen->began.wall_usec, now);
        else if (row->clears != CLEARS_PERSON && tracked->last_usec <= seen->began.wall_usec)
            device_health_close(health, finding);
    }
    if (!seen->level)
        return 0;

    /* The log may have told of the same errors already. */
    int64_t counted = tracked ? tracked->count : 0;
    int r = device_health_raise(health, finding, seen->detail, now);
    if (r < 0)
        return r;
    tracked = device_health_find(health, finding);
    tracked->total = seen->level;
    tracked->count = MAX(counted, seen->level);
    return 0;
}

static int take_rate(struct device_health *health, enum finding finding,
                     const struct observation *seen, int64_t now)
{
    struct tracked_finding *tracked = device_health_track(health, finding);

    if (!tracked)
        return -ENOMEM;

    int64_t errors = seen->level - tracked->mark,
            elapsed = seen->began.steady_usec - tracked->mark_usec;
    int64_t window = MAX(seen->minutes, 1) * RATE_WINDOW_USEC;
    double windows = (double)MAX(elapsed, window) / (double)window;
    bool is_first = !tracked->mark_usec || errors < 0;
    bool too_many = !is_first && (double)errors >= (double)seen->limit * windows;

    /* A window begins with its first error, so that it cuts no burst in two. */
    if (is_first || too_many || !errors || elapsed >= window) {
        tracked->mark = seen->level;
        tracked->mark_usec = seen->began.steady_usec;
    }

    const char *detail =
        seen->minutes ? TEXT("%" PRId64 " or more times in %d minutes", seen->limit, seen->minutes)
                      : TEXT("%" PRId64 " or more errors a minute", seen->limit);
    return too_many ? device_health_raise(health, finding, detail, now) : 0;
}

int observe_one(struct device_health *health, enum finding finding, const struct observation *seen,
                int64_t now)
{
    struct tracked_finding *tracked = device_health_find(health, finding);

    if (seen->kind == OBSERVED_TOTAL)
        return take_total(health, finding, seen, now);
    if (seen->kind == OBSERVED_PART)
        return seen->level > (tracked ? tracked->total : 0) ? take_total(health, finding, seen, now)
                                                            : 0;
    if (seen->kind == OBSERVED_RATE)
        return take_rate(health, finding, seen, now);
    if (seen->kind == OBSERVED_SUPPLY)
        return take_supply(health, finding, seen, now);
    if (seen->kind == OBSERVED_REFUTED) {
        /* Its counter, if it has one, is at 0. */
        int r = take_total(health, finding, seen, now);

        if (tracked && tracked->last_usec <= seen->began.wall_usec)
            device_health_close(health, finding);
        return r;
    }
    if (tracked)
        tracked->peak = 0;
    return take_state(health, finding, seen, now);
}

/* A driver that lets go of a device leaves the next one to start it afresh. */
void observe_binding(struct device_health *health, int64_t binding, struct moment began,
                     int64_t now)
{
    if (health->binding && binding != health->binding) {
        TRACKED_FOREACH (tracked, health) {
            tracked->peak = tracked->logged_total = 0;
            if (findings[tracked->finding].clears == CLEARS_RESET)
                tracked->level = 0;
        }
        device_health_was_reset(health, began.wall_usec, now);
    }
    health->binding = binding;
}

/* The other faults that a reset cures have proofs of their own, and a driver that keeps no state
 * between clients also starts this count again. */
static void observe_uptime(struct device_health *health, int64_t uptime)
{
    if (uptime && uptime < health->uptime) {
        device_health_close(health, FINDING_ENGINE_TIMEOUT);
        device_health_close(health, FINDING_PEER_LINK_FAILED);
    }
    health->uptime = uptime;
}

int observe_all(struct device_health *health, const struct observations *observations,
                bool is_unused, int64_t now)
{
    int r = 0;

    observe_uptime(health, observations->uptime);

    for (enum finding finding = FINDING_NONE + 1; finding < FINDING_COUNT; finding++) {
        const struct observation *seen = &observations->items[finding];
        struct tracked_finding *tracked = device_health_find(health, finding);

        if (seen->kind) {
            keep_error(&r, observe_one(health, finding, seen, now));
        } else if (tracked && tracked->level && (!tracked->count || is_unused) &&
                   finding != FINDING_EXPECTATION_UNMET) {
            /* It could not be read, so it has not been seen to last. An open one stays. */
            tracked->level = 0;
            device_health_close(health, finding);
        }
    }
    health->was_checked = true;
    return r;
}
