/* What `top` is drawn with: rows of cells, and bars and charts in eighths of a cell. */
#pragma once

#include "cli/live/view.h"
#include "cli/screen.h"

struct area {
    int row, column, rows, columns;
};

/* At most 100 columns, on one row. */
void graph_bar(struct area area, int percent, enum ink ink);

/* The newest part of a history's series, with the newest on the right. */
void graph_chart(struct area area, const int16_t series[HISTORY_LENGTH], enum ink ink);

/* A row of a table, filled from the left. */
struct cursor {
    int row, column, end;
};

/* Takes `width` columns and a gap. With a negative one the text, which is ASCII, is set to the
 * right. */
void cursor_put(struct cursor *cursor, int width, enum ink ink, const char *text);
