/* The whole screen, through ncurses, which is loaded only when this is opened. */
#pragma once

#include "cli/screen.h"

/* A key is one of these, or else a byte. */
enum {
    PRESSED_NOTHING,
    PRESSED_ESCAPE = 0x1b,
    PRESSED_UP = 0x100,
    PRESSED_DOWN,
    PRESSED_LEFT,
    PRESSED_RIGHT,
    PRESSED_PAGE_UP,
    PRESSED_PAGE_DOWN,
    PRESSED_BACKSPACE,
    PRESSED_OTHER,
};

struct terminal_size {
    int rows, columns;
};

int terminal_open(struct error *error);
void terminal_close(void);

/* Whether it shows more than ASCII. */
bool terminal_has_unicode(void);

/* A frame is drawn between these two. */
struct terminal_size terminal_begin(void);
void terminal_show(void);

/* As much of the text as fits in `width` cells and on the screen. Returns the cells that it took.
 */
int terminal_put(int row, int column, int width, enum ink ink, const char *text);

/* Whether what is put from now on is in reverse video. */
void terminal_highlight(bool is_on);

/* It does not wait. A change of size counts as some other key. */
int terminal_next_key(void);
