#include "cli/live/terminal.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <dlfcn.h>
#include <langinfo.h>
#include <locale.h>
#include <wchar.h>

#include "util/text.h"

#define LIBRARY "libncursesw.so.6"

// clang-format off
#define FUNCTIONS(X) \
    X(newterm) X(endwin) X(cbreak) X(noecho) X(curs_set) X(keypad) X(nodelay) X(has_colors) \
    X(start_color) X(use_default_colors) X(init_pair) X(newwin) X(delwin) X(getmaxy) X(getmaxx) \
    X(werase) X(wattrset) X(mvwaddnstr) X(wrefresh) X(wgetch) X(set_escdelay)
// clang-format on

#define MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
static struct {
    FUNCTIONS(MEMBER)
} curses;

static WINDOW *window;
static bool in_colour, highlights;

static int load(struct error *error)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    bool whole = library;

#define LOAD(name) whole = whole && (curses.name = dlsym(library, #name));
    FUNCTIONS(LOAD)
    return whole ? 0 : error_set(error, -ENOENT, "top needs ncurses: %s", dlerror());
}

static void start_colours(void)
{
    const char *no_colour = getenv("NO_COLOR");

    in_colour = !(no_colour && *no_colour) && curses.has_colors();
    if (!in_colour)
        return;
    curses.start_color();
    curses.use_default_colors();
    curses.init_pair(INK_GOOD, COLOR_GREEN, -1);
    curses.init_pair(INK_WARNING, COLOR_YELLOW, -1);
    curses.init_pair(INK_BAD, COLOR_RED, -1);
}

int terminal_open(struct error *error)
{
    int r = load(error);
    if (r < 0)
        return r;
    setlocale(LC_CTYPE, "");
    if (!curses.newterm(NULL, stdout, stdin))
        return error_set(error, -ENOTTY, "cannot drive a terminal of type \"%s\"; set TERM",
                         getenv("TERM") ?: "");
    curses.cbreak();
    curses.noecho();
    curses.set_escdelay(50);
    curses.curs_set(0);
    start_colours();

    /* A window of the screen's size follows it when it changes. */
    window = curses.newwin(0, 0, 0, 0);
    if (!window) {
        curses.endwin();
        return -ENOMEM;
    }
    curses.keypad(window, true);
    curses.nodelay(window, true);
    return 0;
}

void terminal_close(void)
{
    curses.delwin(window);
    curses.endwin();
}

bool terminal_has_unicode(void)
{
    return streq(nl_langinfo(CODESET), "UTF-8");
}

struct terminal_size terminal_begin(void)
{
    curses.werase(window);
    return (struct terminal_size){ curses.getmaxy(window), curses.getmaxx(window) };
}

void terminal_show(void)
{
    curses.wrefresh(window);
}

static attr_t attributes_of(enum ink ink)
{
    if (ink == INK_BOLD || ink == INK_DIM)
        return ink == INK_BOLD ? A_BOLD : A_DIM;
    if (in_colour && ink != INK_PLAIN)
        return NCURSES_BITS(ink, 0) & A_COLOR;
    return ink == INK_BAD ? A_BOLD : A_NORMAL;
}

int terminal_put(int row, int column, int width, enum ink ink, const char *text)
{
    char fitting[4 * TEXT_SIZE];
    size_t size = 0;
    int cells = 0;

    width = MIN(width, curses.getmaxx(window) - column);
    while (*text && size + MB_CUR_MAX < sizeof fitting) {
        wchar_t character = (unsigned char)*text;
        int length = character < 0x80 ? 1 : mbtowc(&character, text, MB_CUR_MAX);
        int own = length > 0 ? wcwidth(character) : -1;

        if (cells + abs(own) > width)
            break;
        memcpy(fitting + size, own < 0 ? "?" : text, own < 0 ? 1 : (size_t)length);
        size += own < 0 ? 1 : (size_t)length;
        cells += abs(own);
        text += MAX(length, 1);
    }
    curses.wattrset(window, (int)(highlights ? A_REVERSE : attributes_of(ink)));
    if (size)
        curses.mvwaddnstr(window, row, column, fitting, (int)size);
    return cells;
}

void terminal_highlight(bool is_on)
{
    highlights = is_on;
}

int terminal_next_key(void)
{
    static const int names[][2] = {
        { ERR, PRESSED_NOTHING },         { KEY_UP, PRESSED_UP },
        { KEY_DOWN, PRESSED_DOWN },       { KEY_LEFT, PRESSED_LEFT },
        { KEY_RIGHT, PRESSED_RIGHT },     { KEY_PPAGE, PRESSED_PAGE_UP },
        { KEY_NPAGE, PRESSED_PAGE_DOWN }, { KEY_BACKSPACE, PRESSED_BACKSPACE },
        { 0x7f, PRESSED_BACKSPACE },      { '\b', PRESSED_BACKSPACE },
    };
    int key = curses.wgetch(window);

    FOREACH (name, names)
        if (key == (*name)[0])
            return (*name)[1];
    return key > 0 && key < PRESSED_UP ? key : PRESSED_OTHER;
}
