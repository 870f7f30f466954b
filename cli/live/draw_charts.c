/* The charts of load, memory and power in `top`: three side by side for each device. */
#include "cli/live/draw.h"

enum { CHARTS = 3, LEAST_WIDTH = 13, LEAST_ROWS = 2, MOST_ROWS = 9, MOST_ABREAST = 4 };

/* The first row is the title. */
static void draw_chart(struct area area, const char *title, const int16_t *series, enum ink ink)
{
    terminal_put(area.row, area.column, area.columns - 1, INK_DIM, title);
    for (int line = 1; line < area.rows; line++)
        terminal_put(area.row + line, area.column, 1, INK_DIM, terminal_has_unicode() ? "│" : "|");
    graph_chart((struct area){ area.row + 1, area.column + 1, area.rows - 1, area.columns - 2 },
                series, ink);
}

static void draw_three(const struct board *board, size_t index, struct area area)
{
    const struct history *history = &board->view->histories[index];
    const char *label = doc_string(board->labels, history->id);
    bool has_power = history->power[HISTORY_LENGTH - 1] != UNKNOWN_PERCENT;

    area.columns /= CHARTS;
    draw_chart(area, TEXT("%s load", label), history->load, INK_GOOD);
    area.column += area.columns;
    draw_chart(area, TEXT("%s memory", label), history->memory, INK_DIM);
    area.column += area.columns;
    draw_chart(area,
               TEXT("%s power%s", label,
                    has_power && area.columns > 20
                        ? TEXT(", to %" PRId64 "W", history->power_scale_mw / 1000)
                        : ""),
               history->power, INK_WARNING);
}

int draw_charts(const struct board *board, struct area area)
{
    int count = (int)doc_length(board->view->readings), abreast = 1, rows = 0;
    int most_abreast = MIN(area.columns / (CHARTS * LEAST_WIDTH), MOST_ABREAST);

    /* As few abreast as leave the charts tall enough to read. */
    for (int tried = 1; count && tried <= most_abreast && rows < 2 * LEAST_ROWS; tried++) {
        abreast = tried;
        rows = MIN((area.rows - 1) / ((count + tried - 1) / tried), MOST_ROWS);
    }
    if (rows < LEAST_ROWS)
        return 0;

    int width = area.columns / abreast;
    for (int i = 0; i < count; i++)
        draw_three(
            board, (size_t)i,
            (struct area){ area.row + 1 + i / abreast * rows, i % abreast * width, rows, width });
    return 1 + (count + abreast - 1) / abreast * rows;
}
