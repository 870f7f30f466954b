/* What `top` shows beside the view's devices, and what its keys have made of that. */
#pragma once

#include "cli/live/view.h"
#include "client/turns/offers.h"

enum board_mode { MODE_WATCHING, MODE_HELP, MODE_FILTER, MODE_SIGNAL };

struct board {
    struct view *view;
    struct offers offers; /* to judge a device free or taken as `run` does */
    json_object *listed_profile, *labels;
    json_object *jobs;  /* all, each with its "cpu_percent" */
    json_object *shown; /* those that the filters leave, in order */
    uint64_t jobs_usec;

    enum board_mode mode;
    size_t sort;
    bool is_reversed, only_own;
    char filter[64];
    int first_device, devices_left; /* scrolled off above, and below */
    int selected;                   /* of `shown`, or -1 */
    int command_shift;
    char notice[TEXT_SIZE]; /* a question, or the outcome of the last key */
    pid_t target;           /* of the question... */
    int target_fd;          /* ...and its pidfd, or -1 */
};

#define BOARD_INIT(of_view)                                                                        \
    {                                                                                              \
        of_view, .selected = -1, .target_fd = -1                                                   \
    }

void board_clear(struct board *board);

/* After each sample of the view. */
int board_update(struct board *board);

/* After a change of the order or of a filter. */
int board_arrange(struct board *board);
const char *board_sort_name(const struct board *board);

/* keys.c: false if it is time to end. `key` is of terminal_next_key(). */
bool board_press(struct board *board, int key);

/* draw.c: one frame. */
void board_draw(struct board *board);
