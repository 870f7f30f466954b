/* A frame of `top`: what goes where, the heading, the last line and the help. */
#include "cli/live/draw.h"

#include "cli/live/job_words.h"
#include "util/unicode.h"

enum { LEAST_JOB_ROWS = 5, ROOMY_JOB_ROWS = 12, MOST_TROUBLE_ROWS = 3 };

static const char *const help[] = {
    "Up Down j k  mark a process; they also scroll, as PgUp and PgDn do",
    "Left Right   scroll the command lines",
    "s            sort by device, memory, load, CPU, RAM, age, user or pid",
    "r            reverse the order",
    "/            show only rows with this text; Esc shows all again",
    "u            show only my own",
    "x            send the marked process a signal, after a question",
    "q            quit",
    "",
    "DEV is the index that the vendor's tool shows. CUDA_VISIBLE_DEVICES counts",
    "the same way with CUDA_DEVICE_ORDER=PCI_BUS_ID. 2/1 is an instance of card 2.",
    "",
    "free         `hwprobectl run` would start a job on it",
    "a name       whose job or claim is on it; \"in use\" if that is hidden",
    "kept for     nobody uses it, but that user's job is next, and waits for more",
    "claimed      `hwprobectl run` has given it the device, which it does not use yet",
    "waiting      it is in the queue, which is served from the top",
    "(8192MiB)    memory that is claimed or asked for, and not yet in use",
    "",
    "Sizes work in selectors as shown: hwprobectl run 'free>=8192MiB' -- COMMAND",
};

static void draw_heading(const struct board *board, int columns)
{
    json_object *readings = board->view->readings;
    int64_t milliwatts = 0, waiting = 0;
    char totals[TEXT_SIZE] = "";

    DOC_FOREACH (reading, readings)
        milliwatts += doc_int(reading, "power_mw");
    DOC_FOREACH (job, board->jobs)
        waiting += doc_is(job, "state", "waiting");

    phrase_count(totals, (int64_t)doc_length(readings), "accelerator");
    text_append(totals, sizeof totals, ", ", TEXT("%zu free", count_free_devices(board)));
    if (waiting)
        text_append(totals, sizeof totals, ", ",
                    TEXT("%s waiting", PHRASE(phrase_count, waiting, "job")));
    if (milliwatts)
        text_append(totals, sizeof totals, ", ", TEXT("%.0f W", (double)milliwatts / 1000));
    if (board->first_device || board->devices_left)
        text_append(totals, sizeof totals, "; ",
                    TEXT("j and k scroll to %d more", board->first_device + board->devices_left));

    int used = terminal_put(0, 0, columns, INK_BOLD, "hwprobe  ");
    terminal_put(0, used, columns, INK_PLAIN, totals);
}

static void draw_footing(const struct board *board, struct terminal_size size)
{
    const char *keys =
        TEXT("? help  q quit  s sort: %s%s  / filter%s%s  u %s  x signal", board_sort_name(board),
             board->is_reversed ? " reversed" : "", *board->filter ? ": " : "", board->filter,
             board->only_own ? "all users" : "only mine");

    if (board->mode == MODE_SIGNAL) {
        terminal_put(size.rows - 2, 0, size.columns, INK_WARNING,
                     TEXT("%-*s", MIN(size.columns, TEXT_SIZE - 1), board->notice));
        keys = "y SIGTERM  i SIGINT  K SIGKILL  any other key sends nothing";
    }
    terminal_put(size.rows - 1, 0, size.columns - 1,
                 board->mode == MODE_WATCHING && !*board->notice ? INK_DIM : INK_BOLD,
                 board->mode == MODE_HELP     ? "Any key goes back."
                 : board->mode == MODE_FILTER ? TEXT("Filter, then Enter: %s_", board->filter)
                 : board->mode == MODE_WATCHING && *board->notice ? board->notice
                                                                  : keys);
}

/* Devices come first, then enough of the jobs, and the charts get what is left. */
static void draw_parts(struct board *board, struct area area)
{
    int job_rows = (int)doc_length(board->shown) + 2, end = area.row + area.rows;

    area.rows -= MIN(job_rows, LEAST_JOB_ROWS);
    area.row += draw_devices(board, area);
    area.rows = MIN(end - area.row - MIN(job_rows, LEAST_JOB_ROWS), MOST_TROUBLE_ROWS);
    area.row += draw_troubles(board, area);
    area.rows = end - area.row - MIN(job_rows, MAX(ROOMY_JOB_ROWS, end / 3));
    area.row += draw_charts(board, area) + 1;
    area.rows = end - area.row;
    draw_jobs(board, area);
}

void board_draw(struct board *board)
{
    struct terminal_size size = terminal_begin();

    if (board->mode != MODE_HELP)
        draw_parts(board, (struct area){ 1, 0, size.rows - 2, size.columns });
    for (int i = 0; board->mode == MODE_HELP && i < MIN((int)ELEMENTS(help), size.rows - 3); i++)
        terminal_put(2 + i, 0, size.columns, INK_PLAIN, help[i]);
    draw_heading(board, size.columns);
    draw_footing(board, size);
    terminal_show();
}
