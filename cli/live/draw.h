/* The parts of a frame of `top`. Each draws from the top of its area, and returns the rows that it
 * took. */
#pragma once

#include "cli/live/board.h"
#include "cli/live/graph.h"
#include "cli/live/terminal.h"

/* draw_devices.c: a row for each device and instance, and then what is wrong with them. */

int draw_devices(struct board *board, struct area area);
int draw_troubles(const struct board *board, struct area area);
size_t count_free_devices(const struct board *board);

/* draw_charts.c: nothing if the area is too small for all. */
int draw_charts(const struct board *board, struct area area);

/* draw_jobs.c */
int draw_jobs(const struct board *board, struct area area);
