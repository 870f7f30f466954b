#include "cli/screen.h"

#include <stdio.h>
#include <sys/ioctl.h>

#include "util/text.h"

enum { WIDEST = 100, NARROWEST_TEXT = 30, NOTE_INDENT = 4 };

static bool has_colour(void)
{
    const char *refusal = getenv("NO_COLOR");

    return !(refusal && *refusal) && !streq(getenv("TERM"), "dumb") && isatty(STDOUT_FILENO);
}

enum ink ink_for_heat(const char *thermal_state)
{
    if (streq(thermal_state, "nominal"))
        return INK_GOOD;
    if (streq(thermal_state, "warm"))
        return INK_WARNING;
    return streq(thermal_state, "unknown") ? INK_DIM : INK_BAD;
}

static void print_part(enum ink ink, const char *text, size_t length)
{
    static const char *const codes[] = { "", "1", "2", "32", "33", "1;31" };

    if (ink != INK_PLAIN && has_colour())
        printf("\033[%sm%.*s\033[0m", codes[ink], (int)length, text);
    else
        printf("%.*s", (int)length, text);
}

void screen_print(enum ink ink, const char *text)
{
    print_part(ink, text, strlen(text));
}

size_t screen_width(void)
{
    struct winsize window;

    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
}

/* Into a pipe a paragraph stays on one line, so that grep finds its phrases. */
static size_t room_after(int indent)
{
    struct winsize window;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) < 0 || !window.ws_col)
        return SIZE_MAX;
    return (size_t)MAX(MIN(window.ws_col, WIDEST) - indent, NARROWEST_TEXT);
}

void screen_paragraph(enum ink ink, int indent, const char *text)
{
    size_t room = room_after(indent);

    while (strlen(text) > room) {
        const char *space = text + room;

        /* Back to the last space that fits, or on past a word that is longer than the line. */
        while (space > text && *space != ' ')
            space--;
        if (space == text && !(space = strchr(text + 1, ' ')))
            break;
        print_part(ink, text, (size_t)(space - text));
        printf("\n%*s", indent, "");
        text = space + 1;
    }
    screen_print(ink, text);
    putchar('\n');
}

void screen_indented(enum ink ink, int indent, const char *text)
{
    if (!*text)
        return;
    printf("%*s", indent, "");
    screen_paragraph(ink, indent, text);
}

char *format_celsius(char *buffer, size_t size, int64_t millidegrees)
{
    /* Rounded toward zero, so that it never shows a limit that has not been reached. */
    int64_t tenths = millidegrees / 100;

    return text_format(buffer, size, "%.1f °C", (double)tenths / 10);
}

void table_cell(struct table *table, enum ink ink, const char *text)
{
    size_t *width = &table->widths[table->column++];

    text = *text ? text : "-";
    *width = MAX(*width, text_width(text));
    if (!table->printing)
        return;
    printf("%*s", (int)table->gap, "");
    screen_print(ink, text);
    table->gap = *width - text_width(text) + 2;
}

void table_note(struct table *table, const char *text)
{
    if (!table->printing || !*text)
        return;
    printf("%s%*s", table->column ? "\n" : "", NOTE_INDENT, "");
    screen_paragraph(INK_DIM, NOTE_INDENT, text);
    table->column = 0;
}

static void end_row(struct table *table)
{
    if (table->printing && table->column)
        putchar('\n');
    table->column = table->gap = 0;
}

void table_print(const char *headings, json_object *items, table_row_function *row)
{
    struct table table = { 0 };

    for (int pass = 0; pass < 2; pass++, table.printing = true) {
        char *cursor = TEXT("%s", headings);

        for (const char *heading; (heading = text_next_word(&cursor));)
            table_cell(&table, INK_BOLD, heading);
        end_row(&table);
        DOC_FOREACH (item, items) {
            row(&table, item);
            end_row(&table);
        }
    }
}
