#include "cli/live/graph.h"

#include "cli/live/terminal.h"

enum { EIGHTHS = 8 };

/* Anything above nothing shows. */
static int eighths_of(int percent, int cells)
{
    return percent <= 0 ? 0 : MAX((percent * cells * EIGHTHS + 50) / 100, 1);
}

void graph_bar(struct area area, int percent, enum ink ink)
{
    static const char *const parts[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
    bool unicode = terminal_has_unicode();
    int eighths = eighths_of(percent, area.columns);
    char filled[TEXT_SIZE], rest[TEXT_SIZE], *fill = filled, *empty = rest;

    *fill = *empty = '\0';
    for (int cell = 0; cell < area.columns; cell++, eighths -= EIGHTHS) {
        if (eighths > 0)
            fill = stpcpy(fill, unicode ? parts[MIN(eighths, EIGHTHS)] : "#");
        else
            empty = stpcpy(empty, unicode ? "·" : ".");
    }

    int cells = terminal_put(area.row, area.column, area.columns, ink, filled);
    terminal_put(area.row, area.column + cells, area.columns - cells, INK_DIM, rest);
}

void graph_chart(struct area area, const int16_t series[HISTORY_LENGTH], enum ink ink)
{
    static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    static const char *const letters[] = { " ", "_", "_", ".", "-", "-", "=", "=", "#" };
    const char *const *glyphs = terminal_has_unicode() ? blocks : letters;
    int count = MIN(area.columns, HISTORY_LENGTH);

    for (int level = 0; level < area.rows; level++) {
        char line[3 * HISTORY_LENGTH + 1] = "", *end = line;

        for (const int16_t *at = series + HISTORY_LENGTH - count; at < series + HISTORY_LENGTH;
             at++) {
            /* Idle is a line along the floor, and unknown is a gap. */
            int height = *at == UNKNOWN_PERCENT ? 0 : MAX(eighths_of(*at, area.rows), 1);

            end = stpcpy(end, glyphs[MIN(MAX(height - level * EIGHTHS, 0), EIGHTHS)]);
        }
        terminal_put(area.row + area.rows - 1 - level, area.column + area.columns - count, count,
                     ink, line);
    }
}

void cursor_put(struct cursor *cursor, int width, enum ink ink, const char *text)
{
    int room = MIN(abs(width), cursor->end - cursor->column);

    if (room > 0)
        terminal_put(cursor->row, cursor->column, room, ink,
                     width < 0 ? TEXT("%*s", -width, text) : text);
    cursor->column += abs(width) + 1;
}
