/* The table of processes, claims and waiters in `top`. */
#include "cli/live/draw.h"
#include "cli/live/job_words.h"

enum { UNIT_FROM = 120, MOST_DEVICES_WIDTH = 16 };

struct job_columns {
    int user, devices, unit;
};

static void put_cell(struct cursor *cursor, int width, enum ink ink, const char *text)
{
    cursor_put(cursor, width, *text ? ink : INK_DIM, *text ? text : "-");
}

/* Never in the middle of a character. */
static const char *shifted(const char *text, int shift)
{
    for (; *text && (shift > 0 || (*text & 0xc0) == 0x80); text++)
        shift--;
    return text;
}

static void draw_job(const struct board *board, const struct job_columns *layout,
                     struct cursor cursor, json_object *job)
{
    enum ink ink = doc_get(job, "pid") ? INK_PLAIN : INK_DIM;
    const char *state = job_state(job);

    put_cell(&cursor, -layout->devices, INK_BOLD, PHRASE(job_devices, job, board->labels));
    put_cell(&cursor, layout->user, ink, doc_string(job, "user"));
    put_cell(&cursor, 7, streq(state, "running") ? INK_DIM : INK_WARNING, state);
    put_cell(&cursor, -7, ink, PHRASE(words_number, job, "pid", ""));
    put_cell(&cursor, -10, ink, PHRASE(job_memory, job));
    put_cell(&cursor, -4, ink, PHRASE(words_number, job, "busy_percent", "%"));
    put_cell(
        &cursor, -4, ink,
        PHRASE(words_number, job, "cpu_percent", doc_int(job, "cpu_percent") < 1000 ? "%" : ""));
    put_cell(&cursor, -7, ink,
             !doc_get(job, "ram_bytes") ? ""
             : doc_int(job, "ram_bytes") < 10000 * MIB
                 ? PHRASE(words_size, doc_int(job, "ram_bytes"))
                 : TEXT("%lldGiB", doc_int(job, "ram_bytes") / GIB));
    put_cell(&cursor, -3, ink, PHRASE(job_age, job));
    if (layout->unit)
        put_cell(&cursor, layout->unit, INK_DIM, PHRASE(words_owner, job));
    cursor_put(&cursor, cursor.end, ink, shifted(job_command(job), board->command_shift));
}

static void draw_headings(const struct board *board, const struct job_columns *layout,
                          struct cursor cursor, int left_out)
{
    cursor_put(&cursor, -layout->devices, INK_DIM, "DEV");
    cursor_put(&cursor, layout->user, INK_DIM, "USER");
    cursor_put(&cursor, 48, INK_DIM, "STATE       PID     MEMORY LOAD  CPU     RAM AGE");
    if (layout->unit)
        cursor_put(&cursor, layout->unit, INK_DIM, "UNIT");
    cursor_put(&cursor, cursor.end, INK_DIM,
               left_out > 0                                  ? TEXT("COMMAND (%d more)", left_out)
               : any_processes_hidden(board->view->readings) ? "COMMAND (some hidden)"
                                                             : "COMMAND");
}

int draw_jobs(const struct board *board, struct area area)
{
    int count = (int)doc_length(board->shown), room = MAX(MIN(area.rows - 1, count), 0);
    int first = MAX(board->selected - room + 1, 0);
    struct job_columns layout = { 4, 3 };

    for (int i = 0; i < room; i++) {
        json_object *job = doc_at(board->shown, (size_t)first + (size_t)i);

        layout.user =
            MAX(layout.user, MIN((int)strlen(doc_string(job, "user")), area.columns / 10));
        layout.devices =
            MAX(layout.devices,
                MIN((int)strlen(PHRASE(job_devices, job, board->labels)), MOST_DEVICES_WIDTH));
        if (area.columns >= UNIT_FROM)
            layout.unit =
                MAX(layout.unit, MIN((int)strlen(PHRASE(words_owner, job)), area.columns / 7));
    }
    if (area.rows > 0)
        draw_headings(board, &layout, (struct cursor){ area.row, 0, area.columns }, count - room);
    for (int i = 0; i < room; i++) {
        terminal_highlight(first + i == board->selected);
        if (first + i == board->selected)
            terminal_put(area.row + 1 + i, 0, area.columns, INK_PLAIN,
                         TEXT("%*s", MIN(area.columns, TEXT_SIZE - 1), ""));
        draw_job(board, &layout, (struct cursor){ area.row + 1 + i, 0, area.columns },
                 doc_at(board->shown, (size_t)first + (size_t)i));
    }
    terminal_highlight(false);
    return room + 1;
}
