/* Text for people: colour, wrapping and tables. Colour only on a terminal, and without NO_COLOR. */
#pragma once

#include "model/doc.h"

enum ink { INK_PLAIN, INK_BOLD, INK_DIM, INK_GOOD, INK_WARNING, INK_BAD };

enum ink ink_for_heat(const char *thermal_state);

void screen_print(enum ink ink, const char *text);

/* The terminal's columns; 80 into a pipe. */
size_t screen_width(void);

/* A paragraph and a newline. On a terminal, later lines start in the cursor's column, `indent`. */
void screen_paragraph(enum ink ink, int indent, const char *text);

/* The same from the start of a line. Nothing for "". */
void screen_indented(enum ink ink, int indent, const char *text);

/* "45.0 °C" */
char *format_celsius(char *buffer, size_t size, int64_t millidegrees);
#define FORMAT_CELSIUS(millidegrees) format_celsius((char[32]){ 0 }, 32, millidegrees)

enum { TABLE_COLUMNS = 8 };

/* Rows are given twice: first to be measured, then to be printed. */
struct table {
    bool printing;
    size_t column;
    size_t gap;
    size_t widths[TABLE_COLUMNS];
};

typedef void table_row_function(struct table *table, json_object *item);

/* `headings` are words. The row function calls table_cell for each, then may call table_note. */
void table_print(const char *headings, json_object *items, table_row_function *row);
void table_cell(struct table *table, enum ink ink, const char *text);
void table_note(struct table *table, const char *text);
