/* Bars and charts of percentages, in eighths of a cell where the terminal has the characters. */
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
