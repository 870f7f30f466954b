/* The table of devices in `top`. */
#include "cli/live/draw.h"
#include "cli/live/job_words.h"
#include "model/health.h"
#include "model/instances.h"
#include "model/metrics.h"

enum { HIGH_PERCENT = 70, FULL_PERCENT = 90 };
enum { MEMORY_WIDTH = 16, WHO_WIDTH = 14, DETAILS_WIDTH = 49, DETAILS_FROM = 140 };

struct device_columns {
    int label, name, bar, who;
    bool has_details;
};

static int clamp(int value, int least, int most)
{
    return MAX(least, MIN(value, most));
}

static struct device_columns lay_out(const struct board *board, int columns)
{
    struct device_columns layout = { 3, .has_details = columns >= DETAILS_FROM };

    OFFER_FOREACH (offer, &board->offers)
        layout.label =
            MAX(layout.label, (int)strlen(doc_string(board->labels, record_id(offer->device))));

    int spare = columns - 78 - layout.label - (layout.has_details ? DETAILS_WIDTH : 0);
    layout.who = clamp(WHO_WIDTH + spare / 4, 7, 32);
    layout.bar = clamp(5 + spare / 5, 0, 24);
    layout.name = clamp(14 + spare - (layout.who - WHO_WIDTH) - 2 * (layout.bar - 5), 4, 32);
    return layout;
}

static bool is_free(const struct offer *offer)
{
    return offer->reading && offer_can_serve(offer, NULL) &&
           !occupancy_is_taken(&offer->occupancy) &&
           !accelerator_is_silent(offer->device, offer->reading);
}

/* The first waiter that could use it, or NULL. */
static json_object *find_waiter(const struct board *board, const struct offer *offer)
{
    DOC_FOREACH (job, board->jobs)
        if (streq(job_state(job), "waiting") && doc_lists(job, "devices", record_id(offer->device)))
            return job;
    return NULL;
}

size_t count_free_devices(const struct board *board)
{
    size_t count = 0;

    OFFER_FOREACH (offer, &board->offers)
        count += is_free(offer) && !find_waiter(board, offer);
    return count;
}

static const struct offer *find_offer(const struct board *board, const char *id)
{
    OFFER_FOREACH (offer, &board->offers)
        if (streq(record_id(offer->device), id))
            return offer;
    return NULL;
}

/* Those whose jobs and claims are on it, and not those who only have their desktop there. */
static char *name_users(char *buffer, const struct board *board, const struct offer *offer)
{
    cleanup(strv_clear) struct strv users = { 0 };

    DOC_FOREACH (job, board->jobs)
        if (doc_get(job, "claimed_bytes") && doc_get(job, "user") &&
            !doc_is(job, "state", "waiting") && doc_lists(job, "devices", record_id(offer->device)))
            strv_add(&users, doc_string(job, "user"));
    DOC_FOREACH (process, doc_get(offer->reading, "processes"))
        if (doc_get(process, "user") &&
            process_is_job(process, offer->device, offer->drives_display))
            strv_add(&users, doc_string(process, "user"));
    strv_sort_unique(&users);
    STRV_FOREACH (user, &users)
        text_append(buffer, TEXT_SIZE, ",", user);
    return buffer;
}

static void put_who(struct cursor *cursor, int width, const struct board *board,
                    const struct offer *offer)
{
    json_object *device = offer->device;
    const char *state = PHRASE(words_state, offer->reading);

    if (doc_is(device, "health", "failed")) {
        cursor_put(cursor, width, INK_BAD, "failed");
    } else if (occupancy_is_taken(&offer->occupancy)) {
        const char *users = PHRASE(name_users, board, offer);
        bool is_unused =
            !offer->occupancy.has_outsider && !doc_length(doc_get(offer->reading, "processes"));

        cursor_put(cursor, width, INK_BOLD,
                   *users                        ? TEXT("%s%s", users, is_unused ? " (claim)" : "")
                   : offer->occupancy.is_claimed ? "claimed"
                                                 : "in use");
    } else if (!is_free(offer)) {
        cursor_put(cursor, width, INK_BAD,
                   *state && accelerator_is_usable(device) ? state : phrase_verdict(device));
    } else if (find_waiter(board, offer)) {
        const char *user = doc_string(find_waiter(board, offer), "user");

        cursor_put(cursor, width, INK_WARNING, TEXT("kept for %s", *user ? user : "queue"));
    } else if (doc_is(device, "health", "degraded")) {
        cursor_put(cursor, width, INK_WARNING, "free, degraded");
    } else {
        cursor_put(cursor, width, INK_GOOD,
                   doc_bool(offer->reading, "asleep") ? "free, asleep" : "free");
    }
}

static void put_gauge(struct cursor *cursor, int bar, int percent, enum ink ink, int width,
                      const char *value)
{
    if (*value && percent != UNKNOWN_PERCENT)
        graph_bar((struct area){ cursor->row, cursor->column, 1, bar - 1 }, percent, ink);
    cursor->column += bar;
    cursor_put(cursor, -width, *value ? INK_PLAIN : INK_DIM, *value ? value : "-");
}

static void put_memory(struct cursor *cursor, int bar, json_object *reading, json_object *device)
{
    int64_t size = memory_size(reading, device);
    int percent = size ? (int)(doc_int(reading, "mem_used_bytes") * 100 / size) : UNKNOWN_PERCENT;

    put_gauge(cursor, bar, percent,
              percent >= FULL_PERCENT   ? INK_BAD
              : percent >= HIGH_PERCENT ? INK_WARNING
                                        : INK_GOOD,
              MEMORY_WIDTH, PHRASE(words_memory, reading, device));
}

static void put_values(struct cursor *cursor, const struct device_columns *layout,
                       json_object *reading, json_object *device)
{
    int64_t limit = doc_int(reading, "power_limit_mw") / 1000;

    put_gauge(cursor, layout->bar, (int)doc_int(reading, "busy_percent"), INK_GOOD, 4,
              PHRASE(words_number, reading, "busy_percent", "%"));
    put_memory(cursor, layout->bar, reading, device);
    cursor_put(cursor, -4, doc_lists(reading, "throttled", "thermal") ? INK_BAD : INK_PLAIN,
               doc_get(reading, "temp_mc")
                   ? TEXT("%" PRId64 "C", (doc_int(reading, "temp_mc") + 500) / 1000)
                   : "-");
    cursor_put(cursor, -10, doc_lists(reading, "throttled", "power") ? INK_WARNING : INK_PLAIN,
               doc_get(reading, "power_mw")
                   ? TEXT("%" PRId64 "%sW", (doc_int(reading, "power_mw") + 500) / 1000,
                          limit ? TEXT("/%" PRId64, limit) : "")
                   : "-");
    if (!layout->has_details)
        return;
    cursor_put(cursor, -8, INK_DIM, PHRASE(words_number, reading, "clock_mhz", "MHz"));
    cursor_put(cursor, -8, INK_DIM, PHRASE(words_number, reading, "mem_clock_mhz", "MHz"));
    cursor_put(cursor, -8, INK_DIM, PHRASE(words_fan, reading));
    cursor_put(cursor, -8, INK_DIM,
               doc_get(reading, "link_width")
                   ? TEXT("Gen%" PRId64 " x%" PRId64, doc_int(reading, "link_gen"),
                          doc_int(reading, "link_width"))
                   : "");
    cursor_put(cursor, cursor->end, INK_DIM,
               doc_get(device, "bus_id") ? doc_string(device, "bus_id") : record_id(device));
}

/* Where room is short, the maker and the brand say least. */
static const char *short_name(json_object *device, int width)
{
    static const char *const starts[] = { "NVIDIA ",  "AMD ",    "Intel ",
                                          "GeForce ", "Radeon ", "Instinct " };
    const char *name = doc_string(device, "name");

    FOREACH (start, starts)
        if (strlen(name) > (size_t)width)
            name = startswith(name, *start) ?: name;
    return name;
}

static bool has_values(json_object *reading)
{
    READING_METRIC_FOREACH (metric)
        if (doc_get(reading, metric->key))
            return true;
    return false;
}

/* With an `instance`, the row is that one's. */
static void draw_row(const struct board *board, const struct device_columns *layout,
                     struct cursor cursor, json_object *reading, json_object *instance)
{
    json_object *device = view_device(board->view, reading);
    const char *id = record_id(instance ?: device);
    const struct offer *offer = find_offer(board, id);

    cursor_put(&cursor, -layout->label, INK_BOLD, doc_string(board->labels, id));
    cursor_put(&cursor, layout->name, instance ? INK_DIM : INK_PLAIN,
               !instance                         ? short_name(device, layout->name)
               : doc_bool(device, "mig_enabled") ? " MIG instance"
                                                 : " partition");
    if (offer)
        put_who(&cursor, layout->who, board, offer);
    else
        cursor_put(&cursor, layout->who, INK_DIM, "divided");

    if (instance && offer) {
        cursor.column += layout->bar + 5;
        put_memory(&cursor, layout->bar, offer->reading, instance);
    } else if (!accelerator_is_usable(device) && !has_values(reading)) {
        cursor_put(&cursor, cursor.end, INK_PLAIN, doc_string(device, "reason"));
    } else if (doc_bool(reading, "resting") && !doc_get(reading, "busy_percent")) {
        cursor_put(&cursor, layout->bar + 4, INK_DIM, "idle");
        put_memory(&cursor, layout->bar, reading, device);
        cursor_put(&cursor, cursor.end, INK_DIM, "not polled");
    } else {
        put_values(&cursor, layout, reading, device);
    }
}

static void draw_headings(const struct device_columns *layout, struct cursor cursor)
{
    cursor_put(&cursor, -layout->label, INK_DIM, "DEV");
    cursor_put(&cursor, layout->name, INK_DIM, "NAME");
    cursor_put(&cursor, layout->who, INK_DIM, "WHO");
    cursor_put(&cursor, -layout->bar - 4, INK_DIM, "LOAD");
    cursor_put(&cursor, -layout->bar - MEMORY_WIDTH, INK_DIM, "MEMORY");
    cursor_put(&cursor, cursor.end, INK_DIM,
               layout->has_details ? "TEMP      POWER    CLOCK  MEM CLK      FAN     PCIE ADDRESS"
                                   : "TEMP      POWER");
}

int draw_devices(struct board *board, struct area area)
{
    struct device_columns layout = lay_out(board, area.columns);
    int total = 0, room = MAX(area.rows - 1, 1), row = 0;

    DOC_FOREACH (reading, board->view->readings)
        total += 1 + (int)doc_length(accelerator_instances(view_device(board->view, reading)));
    board->first_device = clamp(board->first_device, 0, MAX(total - room, 0));
    board->devices_left = MAX(total - room - board->first_device, 0);

    draw_headings(&layout, (struct cursor){ area.row, 0, area.columns });
    DOC_FOREACH (reading, board->view->readings) {
        json_object *instances = accelerator_instances(view_device(board->view, reading));

        for (size_t i = 0; i <= doc_length(instances); i++, row++)
            if (row >= board->first_device && row < board->first_device + room)
                draw_row(
                    board, &layout,
                    (struct cursor){ area.row + 1 + row - board->first_device, 0, area.columns },
                    reading, i ? doc_at(instances, i - 1) : NULL);
    }
    return 1 + MIN(total, room);
}

/* The findings that matter, the worst first, and then what is throttled. */
int draw_troubles(const struct board *board, struct area area)
{
    cleanup(doc_freep) json_object *all = health_list_findings(board->view->profile);
    char throttled[TEXT_SIZE] = "";
    int rows = 0, more = 0;

    DOC_FOREACH (finding, all)
        more += health_of_finding(finding) > HEALTH_OK;
    DOC_FOREACH (finding, all) {
        const char *subject = doc_string(finding, "subject");

        if (health_of_finding(finding) <= HEALTH_OK || rows >= area.rows)
            continue;
        more--;
        terminal_put(area.row + rows, 0, area.columns,
                     health_of_finding(finding) == HEALTH_FAILED ? INK_BAD : INK_WARNING,
                     more && rows + 1 == area.rows
                         ? TEXT("  %d more findings; see: hwprobectl health", more + 1)
                         : TEXT("  %s %s: %s",
                                doc_get(board->labels, subject) ? doc_string(board->labels, subject)
                                                                : subject,
                                doc_string(finding, "severity"), doc_string(finding, "message")));
        rows++;
    }
    DOC_FOREACH (reading, board->view->readings)
        if (doc_length(doc_get(reading, "throttled")))
            text_append(throttled, sizeof throttled, ", ",
                        TEXT("device %s by %s", doc_string(board->labels, record_id(reading)),
                             PHRASE(phrase_list, reading, "throttled")));
    if (*throttled && rows < area.rows)
        terminal_put(area.row + rows++, 0, area.columns, INK_WARNING,
                     TEXT("  throttled: %s", throttled));
    return rows;
}
