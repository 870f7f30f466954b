/* One frame of `top`. */
#pragma once

#include "cli/live/view.h"

/* *scroll is how many devices, and then processes, to pass over. It is kept within bounds. */
void draw_board(const struct view *view, int *scroll);
