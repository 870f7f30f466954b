#include "device/pm.h"

/* Several times the autosuspend delay of GPU drivers (1 to 10 s), not all of which show theirs. */
#define LEAST_POLL_GAP_USEC (60 * USEC_PER_SEC)

#define FIRST_READS_USEC (3 * USEC_PER_SEC)
#define HELD_READS_USEC (30 * USEC_PER_SEC)
#define MARGIN_USEC (2 * USEC_PER_SEC)
#define USUAL_DELAY_MS 10000

/* A client that asks now and then, as a condition does, always gets an answer. */
enum { FIRST_READS = 4 };

enum { RUNTIME_ACTIVE, RUNTIME_SUSPENDED, RUNTIME_ERROR };

static int read_status(struct root *root, const char *folder)
{
    char status[32];

    if (!*folder || ROOT_READ_LINE(root, TEXT("%s/power/runtime_status", folder), status) < 0)
        return -ENOENT;
    return text_has_word("suspended suspending", status) ? RUNTIME_SUSPENDED
           : streq(status, "error")                      ? RUNTIME_ERROR
                                                         : RUNTIME_ACTIVE;
}

bool pm_is_suspended(struct root *root, const char *folder)
{
    return read_status(root, folder) == RUNTIME_SUSPENDED;
}

void pm_refresh(struct root *root, const char *folder, struct pm_state *pm)
{
    int status = read_status(root, folder);

    pm->is_known = status >= 0;
    pm->suspended = status == RUNTIME_SUSPENDED;
    pm->has_failed = status == RUNTIME_ERROR;
    pm->autosuspends =
        *folder && !pm->suspended && root_line_is(root, TEXT("%s/power/control", folder), "auto");
}

static bool lights_a_screen(struct root *root, const char *folder)
{
    cleanup(strv_clear) struct strv cards =
        root_list_numbered(root, TEXT("%s/drm", folder), "card");

    if (!cards.count)
        return false;

    const char *card = TEXT("%s/drm/%s", folder, cards.items[0]);
    cleanup(strv_clear) struct strv connectors = root_list(root, card, "card");
    STRV_FOREACH (name, &connectors)
        if (root_line_is(root, TEXT("%s/%s/enabled", card, name), "enabled") &&
            root_line_is(root, TEXT("%s/%s/dpms", card, name), "On"))
            return true;
    return false;
}

/* 0 if it never suspends by itself. */
static uint64_t read_delay_usec(struct root *root, const char *folder)
{
    int64_t delay_ms = USUAL_DELAY_MS - 1;

    root_read_int(root, TEXT("%s/power/autosuspend_delay_ms", folder), &delay_ms);
    return delay_ms < 0 ? 0 : (uint64_t)(MIN(delay_ms, INT32_MAX) + 1) * USEC_PER_MSEC;
}

static bool poll_must_wait(struct root *root, const char *folder, const struct pm_state *pm,
                           uint64_t now)
{
    /* runtime_usage does not show another user: a driver may hold it through its own idle wait. */
    return pm->autosuspends && pm->read_usec && !pm->in_use &&
           now - pm->read_usec < MAX(LEAST_POLL_GAP_USEC, 4 * read_delay_usec(root, folder)) &&
           !lights_a_screen(root, folder);
}

enum pm_access pm_may_read(struct root *root, const char *folder, struct pm_state *pm,
                           enum pm_purpose purpose, uint64_t now)
{
    pm_refresh(root, folder, pm);
    if (pm->suspended)
        return PM_SUSPENDED;
    if (purpose == PM_FOR_POLL)
        return poll_must_wait(root, folder, pm, now) ? PM_IDLE : PM_READ;
    return pm->reads >= FIRST_READS && now >= pm->read_until && now < pm->idle_until ? PM_IDLE
                                                                                     : PM_READ;
}

/* How long it must be left alone before it suspends; 0 if it never would. */
static uint64_t time_to_suspend(struct root *root, const char *folder, const struct pm_state *pm,
                                uint64_t own_delay_usec)
{
    int64_t holders = 0;

    if (pm->in_use || !pm->autosuspends || lights_a_screen(root, folder))
        return 0;

    /* A driver with a timer of its own counts itself as a holder while that runs. */
    if (own_delay_usec)
        return own_delay_usec;
    root_read_int(root, TEXT("%s/power/runtime_usage", folder), &holders);
    return holders > 0 ? 0 : read_delay_usec(root, folder);
}

void pm_note_client_read(struct root *root, const char *folder, struct pm_state *pm,
                         uint64_t own_delay_usec, uint64_t now)
{
    uint64_t delay = time_to_suspend(root, folder, pm, own_delay_usec);
    int64_t suspended_ms = 0;

    if (!delay) {
        pm->read_until = pm->reads = 0;
        return;
    }

    root_read_int(root, TEXT("%s/power/runtime_suspended_time", folder), &suspended_ms);
    if (!pm->read_until || suspended_ms != pm->suspended_ms) {
        pm->read_until = now + FIRST_READS_USEC;
        pm->reads = 0;
    } else if (now >= pm->idle_until) {
        /* It stayed awake although it was left alone, so something else is holding it. */
        pm->read_until = now + HELD_READS_USEC;
    }
    pm->idle_until = now + 2 * delay + MARGIN_USEC;
    pm->suspended_ms = suspended_ms;
    pm->reads += pm->reads < FIRST_READS;
}
