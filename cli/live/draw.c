#include "cli/live/draw.h"

#include "cli/live/graph.h"
#include "cli/live/terminal.h"
#include "cli/live/words.h"
#include "model/metrics.h"
#include "util/number.h"

enum { INDEX_WIDTH = 3, VALUE_WIDTH = 14, SIDE_WIDTH = 19, LEAST_PROCESS_ROWS = 2 };
enum { ROOMY_PROCESS_ROWS = 6, LEAST_CHART_ROWS = 3, MOST_CHART_ROWS = 8 };
enum { HIGH_PERCENT = 70, FULL_PERCENT = 90 };

/* Columns, from the left: index, name, bar, value, history, and the side with heat and power. */
struct screen_layout {
    struct terminal_size size;
    int name_width, bar, bar_width, value, history, history_width, side;
    int devices_shown, device_health_rows;
    bool unicode;
};

static int clamp(int value, int least, int most)
{
    return MAX(least, MIN(value, most));
}

static struct screen_layout lay_out(struct terminal_size size, int devices)
{
    struct screen_layout layout = { size, .unicode = terminal_has_unicode() };
    int spare = size.columns - 80, rows = size.rows - 4;

    layout.name_width = clamp(22 + spare / 3, 8, 36);
    layout.bar = INDEX_WIDTH + layout.name_width + 1;
    layout.bar_width = clamp(10 + spare / 4, 4, 30);
    layout.value = layout.bar + layout.bar_width + 1;
    layout.history = layout.value + VALUE_WIDTH + 1;
    layout.history_width = clamp(
        size.columns - SIDE_WIDTH - layout.history - 1 - clamp(spare / 4, 0, 6), 0, HISTORY_LENGTH);
    layout.side = layout.history + layout.history_width + 1;
    layout.devices_shown = MIN(devices, MAX((rows - LEAST_PROCESS_ROWS) / 2, 1));

    int each = devices ? (rows - ROOMY_PROCESS_ROWS) / devices - 3 : 0;
    layout.device_health_rows = each < LEAST_CHART_ROWS ? 0 : MIN(each, MOST_CHART_ROWS);
    return layout;
}

static enum ink ink_for(int percent)
{
    return percent >= FULL_PERCENT ? INK_BAD : percent >= HIGH_PERCENT ? INK_WARNING : INK_GOOD;
}

static void put_right(int row, int column, int width, enum ink ink, const char *ascii)
{
    terminal_put(row, column, width, ink, TEXT("%*s", width, ascii));
}

static void draw_gauge(const struct screen_layout *layout, int row, const int16_t *series,
                       const char *value, enum ink ink)
{
    if (series[HISTORY_LENGTH - 1] != UNKNOWN_PERCENT)
        graph_bar((struct area){ row, layout->bar, 1, layout->bar_width },
                  series[HISTORY_LENGTH - 1], ink);
    put_right(row, layout->value, VALUE_WIDTH, *value ? INK_PLAIN : INK_DIM, *value ? value : "-");
    if (!layout->device_health_rows)
        graph_chart((struct area){ row, layout->history, 1, layout->history_width }, series,
                    INK_DIM);
}

static void draw_charts(const struct screen_layout *layout, int row, const struct history *history)
{
    int width = (layout->size.columns - INDEX_WIDTH) / 2;
    const int16_t *const series[] = { history->load, history->memory };

    for (int i = 0; i < 2 && width > 2; i++) {
        int left = INDEX_WIDTH + i * width;

        for (int line = 0; line < layout->device_health_rows; line++)
            terminal_put(row + line, left, 1, INK_DIM, layout->unicode ? "│" : "|");
        graph_chart((struct area){ row, left + 1, layout->device_health_rows, width - 2 },
                    series[i], i ? INK_DIM : INK_GOOD);
        terminal_put(row, left + 1, width - 1, INK_DIM, i ? "memory " : "load ");
    }
}

static void draw_identity(const struct screen_layout *layout, int row, int index,
                          json_object *device)
{
    const char *health = doc_string(device, "health"), *id = record_id(device);
    bool usable = accelerator_is_usable(device), unwell = *health && !streq(health, "ok");
    const char *verdict = unwell ? health : usable ? "usable" : phrase_verdict(device);
    enum ink ink = !usable || streq(health, "failed") ? INK_BAD : unwell ? INK_WARNING : INK_GOOD;
    const char *name = doc_string(device, "name");
    int width = layout->name_width;

    /* Where room is short, the maker is the part that says least. */
    if (strlen(name) > (size_t)width && strchr(name, ' '))
        name = strchr(name, ' ') + 1;
    put_right(row, 0, INDEX_WIDTH - 1, INK_DIM, TEXT("%d", index));
    terminal_put(row, INDEX_WIDTH, width, INK_BOLD, name);

    int used = terminal_put(row + 1, INDEX_WIDTH, width, ink, verdict) + 1;
    terminal_put(row + 1, INDEX_WIDTH + used, width - used, INK_DIM,
                 startswith(id, "pci-") ?: startswith(id, "platform-") ?: id);
}

static void draw_side(const struct screen_layout *layout, int row, json_object *reading)
{
    int width = layout->size.columns - layout->side;
    const char *heat = PHRASE(words_heat, reading), *state = PHRASE(words_state, reading);
    const char *causes = startswith(state, "throttled: ");
    char rest[TEXT_SIZE] = "";

    if (*heat && !layout->unicode)
        heat = TEXT_FORMAT(rest, "%.*sC", (int)strcspn(heat, " ") + 1, heat);
    terminal_put(row, layout->side, width,
                 doc_lists(reading, "throttled", "thermal") ? INK_BAD : INK_PLAIN, heat);
    put_right(row, layout->side + 7, 11, INK_PLAIN, PHRASE(words_power, reading));
    if (*state) {
        terminal_put(row + 1, layout->side, width,
                     causes || doc_bool(reading, "silent") ? INK_WARNING : INK_DIM,
                     causes && strlen(state) > (size_t)width ? causes : state);
        return;
    }
    terminal_put(row + 1, layout->side, width, INK_DIM,
                 PHRASE(words_number, reading, "clock_mhz", " MHz"));
    put_right(row + 1, layout->side + 9, 9, INK_DIM,
              doc_get(reading, "fan_rpm") || !doc_get(reading, "fan_percent")
                  ? PHRASE(words_fan, reading)
                  : TEXT("fan %s", PHRASE(words_fan, reading)));
}

static bool has_values(json_object *reading)
{
    READING_METRIC_FOREACH (metric)
        if (doc_get(reading, metric->key))
            return true;
    return false;
}

/* Returns the next row. */
static int draw_device(const struct screen_layout *layout, int row, const struct view *view,
                       int index)
{
    json_object *reading = doc_at(view->readings, (size_t)index),
                *device = view_device(view, reading);
    const struct history *history = &view->histories[index];

    draw_identity(layout, row, index, device);
    if (!accelerator_is_usable(device) && !has_values(reading)) {
        terminal_put(row, layout->bar, layout->size.columns, INK_PLAIN,
                     doc_string(device, "reason"));
        return row + 2 + (layout->device_health_rows > 0);
    }
    draw_gauge(layout, row, history->load,
               doc_get(reading, "busy_percent")
                   ? PHRASE(words_number, reading, "busy_percent", "% busy")
                   : "",
               INK_GOOD);
    draw_gauge(layout, row + 1, history->memory, PHRASE(words_memory, reading, device),
               ink_for(history->memory[HISTORY_LENGTH - 1]));
    draw_side(layout, row, reading);
    if (!layout->device_health_rows)
        return row + 2;
    draw_charts(layout, row + 2, history);
    return row + 3 + layout->device_health_rows;
}

struct listed {
    json_object *process;
    int device;
};

static int by_weight(const void *first, const void *second)
{
    const struct listed *a = first, *b = second;
    int64_t order = doc_int(b->process, "mem_bytes") - doc_int(a->process, "mem_bytes")
                        ?: a->device - b->device
                        ?: doc_int(a->process, "pid") - doc_int(b->process, "pid");

    return (order > 0) - (order < 0);
}

/* Those with most memory first. Without memory, fewer. */
static int list_processes(json_object *readings, struct listed **ret_list)
{
    size_t count = 0;

    DOC_FOREACH (reading, readings)
        DOC_FOREACH (process, doc_get(reading, "processes"))
            if (array_grow(ret_list, count, sizeof **ret_list) == 0)
                (*ret_list)[count++] = (struct listed){ process, (int)reading_index };
    if (count)
        qsort(*ret_list, count, sizeof **ret_list, by_weight);
    return (int)count;
}

#define PROCESS_COLUMNS "%3s %8s %5s %9s  %s"
enum { COMMAND_COLUMN = 30, COMMAND_WIDTH = 16, OWNER_COLUMN = COMMAND_COLUMN + COMMAND_WIDTH + 1 };

static void draw_process(const struct screen_layout *layout, int row, struct listed listed)
{
    json_object *process = listed.process;

    terminal_put(
        row, 0, COMMAND_COLUMN, INK_PLAIN,
        TEXT(PROCESS_COLUMNS, TEXT("%d", listed.device), PHRASE(words_number, process, "pid", ""),
             doc_get(process, "busy_percent") ? PHRASE(words_number, process, "busy_percent", "%")
                                              : "-",
             doc_get(process, "mem_bytes") ? FORMAT_SIZE(doc_int(process, "mem_bytes")) : "-", ""));
    terminal_put(row, COMMAND_COLUMN, COMMAND_WIDTH, INK_BOLD, doc_string(process, "command"));
    terminal_put(row, OWNER_COLUMN, layout->size.columns, INK_PLAIN, PHRASE(words_owner, process));
}

static void draw_heading(const struct screen_layout *layout, const struct view *view)
{
    size_t count = doc_length(view->readings);
    char totals[TEXT_SIZE] = "";
    int64_t milliwatts = 0, free = 0;

    DOC_FOREACH (reading, view->readings) {
        milliwatts += doc_int(reading, "power_mw");
        free = MAX(free, doc_int(reading, "mem_free_bytes"));
    }
    phrase_count(totals, (int64_t)count, "accelerator");
    if (milliwatts)
        text_append(totals, sizeof totals, ", ", TEXT("%.0f W", (double)milliwatts / 1000));
    if (free)
        text_append(totals, sizeof totals, ", ",
                    TEXT("%s%s free", count > 1 ? "the roomiest has " : "", FORMAT_SIZE(free)));

    int used = terminal_put(0, 0, layout->size.columns, INK_BOLD, "hwprobe  ");
    terminal_put(0, used, layout->size.columns, INK_PLAIN, totals);
}

static void draw_footing(const struct screen_layout *layout, const struct view *view,
                         int devices_left, int processes_left)
{
    char line[TEXT_SIZE] = "q quits";

    if (devices_left > 0 || processes_left > 0)
        text_append(line, sizeof line, "; ",
                    devices_left > 0 ? TEXT("j and k scroll to %s",
                                            PHRASE(phrase_count, devices_left, "more device"))
                                     : TEXT("j and k scroll to %d more", processes_left));
    if (any_processes_hidden(view->readings))
        text_append(line, sizeof line, "; ", HIDDEN_PROCESSES);
    terminal_put(layout->size.rows - 1, 0, layout->size.columns - 1, INK_DIM, line);
}

void draw_board(const struct view *view, int *scroll)
{
    cleanup(freep) struct listed *processes = NULL;
    int n_processes = list_processes(view->readings, &processes);
    int n_devices = (int)doc_length(view->readings), row = 1;
    struct screen_layout layout = lay_out(terminal_begin(), n_devices);
    int first_device = clamp(*scroll, 0, n_devices - layout.devices_shown);

    draw_heading(&layout, view);
    row += layout.device_health_rows > 0;
    for (int i = 0; i < layout.devices_shown; i++)
        row = draw_device(&layout, row, view, first_device + i);
    row += !layout.device_health_rows;

    int room = MAX(layout.size.rows - row - 2, 0);
    int first_process = clamp(*scroll - first_device, 0, MAX(n_processes - room, 0));
    if (room)
        terminal_put(
            row, 0, layout.size.columns, INK_DIM,
            TEXT(PROCESS_COLUMNS, "DEV", "PID", "BUSY", "MEMORY", "COMMAND          UNIT"));
    for (int i = 0; i < room && first_process + i < n_processes; i++)
        draw_process(&layout, row + 1 + i, processes[first_process + i]);
    draw_footing(&layout, view, n_devices - layout.devices_shown, n_processes - room);
    *scroll = first_device + first_process;
    terminal_show();
}
