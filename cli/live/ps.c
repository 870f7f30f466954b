/* The ps verb: who uses, claims and waits for the accelerators. */
#include "cli/live/job_words.h"
#include "cli/live/view.h"
#include "cli/screen.h"
#include "client/turns/jobs.h"
#include "util/unicode.h"

enum {
    COLUMN_STATE,
    COLUMN_USER,
    COLUMN_PID,
    COLUMN_DEVICES,
    COLUMN_MEMORY,
    COLUMN_BUSY,
    COLUMN_AGE,
    COLUMN_UNIT,
    COLUMNS
};

/* A negative width is of a number, which is set to the right. */
static const struct {
    const char *heading;
    int most;
} columns[COLUMNS] = {
    { "STATE", 7 },    { "USER", 8 },  { "PID", -7 }, { "DEV", 9 },
    { "MEMORY", -11 }, { "BUSY", -4 }, { "AGE", -4 }, { "UNIT", 12 },
};

struct ps_row {
    char cells[COLUMNS][TEXT_SIZE];
};

/* The ending of a unit's name says least. */
static char *short_owner(char *buffer, json_object *job)
{
    const char *unit = doc_string(job, "unit"), *dot = strrchr(unit, '.');

    return doc_get(job, "container")
               ? text_format(buffer, TEXT_SIZE, "%s", doc_string(job, "container"))
               : text_format(buffer, TEXT_SIZE, "%.*s", dot ? (int)(dot - unit) : 0, unit);
}

/* A NULL `job` gives the headings. */
static void fill(struct ps_row *row, json_object *job, json_object *labels)
{
    for (int column = 0; column < COLUMNS; column++)
        TEXT_COPY(row->cells[column], job ? "" : columns[column].heading);
    if (!job)
        return;
    TEXT_COPY(row->cells[COLUMN_STATE], job_state(job));
    TEXT_COPY(row->cells[COLUMN_USER], doc_string(job, "user"));
    words_number(row->cells[COLUMN_PID], job, "pid", "");
    job_devices(row->cells[COLUMN_DEVICES], job, labels);
    job_memory(row->cells[COLUMN_MEMORY], job);
    words_number(row->cells[COLUMN_BUSY], job, "busy_percent", "%");
    job_age(row->cells[COLUMN_AGE], job);
    short_owner(row->cells[COLUMN_UNIT], job);
}

/* Cut with a "+", as ps(1) cuts a name. Returns the columns that it took. */
static int print_cut(enum ink ink, const char *text, int width)
{
    char part[4 * TEXT_SIZE];

    TEXT_COPY(part, text);
    if ((int)text_width(part) > width) {
        for (size_t size = MIN(strlen(part), 4 * (size_t)width);
             size && (int)text_width(part) >= width; size--)
            text_copy(part, size, text);
        text_append(part, sizeof part, "", "+");
    }
    screen_print(ink, part);
    return (int)text_width(part);
}

static void print_row(json_object *job, json_object *labels, const int widths[COLUMNS])
{
    enum ink ink = !job || doc_is(job, "state", "waiting") ? INK_DIM : INK_PLAIN;
    int left = (int)screen_width();
    struct ps_row row;

    fill(&row, job, labels);
    for (int column = 0; column < COLUMNS; column++) {
        const char *text = *row.cells[column] ? row.cells[column] : "-";
        int before = columns[column].most < 0 ? MAX(widths[column] - (int)strlen(text), 0) : 0;

        if (!widths[column])
            continue;
        printf("%*s", before, "");
        printf("%*s", widths[column] - before - print_cut(ink, text, widths[column]) + 1, "");
        left -= widths[column] + 1;
    }
    print_cut(ink, job ? job_command(job) : "COMMAND", MIN(MAX(left, 7), TEXT_SIZE - 1));
    putchar('\n');
}

static void print_jobs(json_object *jobs, json_object *labels)
{
    int widths[COLUMNS] = { 0 }, spare = MAX((int)screen_width() - 80, 0) / 4;
    struct ps_row row;

    DOC_FOREACH (job, jobs) {
        fill(&row, job, labels);
        for (int column = 0; column < COLUMNS; column++)
            widths[column] = MAX(widths[column], MIN((int)text_width(row.cells[column]),
                                                     abs(columns[column].most) + spare));
    }
    for (int column = 0; column < COLUMNS; column++)
        if (widths[column] || column != COLUMN_UNIT)
            widths[column] = MAX(widths[column], (int)strlen(columns[column].heading));
    print_row(NULL, labels, widths);
    DOC_FOREACH (job, jobs)
        print_row(job, labels, widths);
}

static int run(struct cli *cli)
{
    cleanup(view_clear) struct view view = { cli };
    cleanup(doc_freep) json_object *jobs = NULL;
    int status = view_sample_once(&view);

    if (status != EXIT_SUCCESS)
        return status;

    int r = jobs_list(cli->context, view.profile, view.readings,
                      cli->arguments.count ? 0 : JOBS_EVERY_WAITER, &jobs);
    cleanup(doc_freep) json_object *labels = labels_new(view.profile);
    if (r < 0 || !labels)
        return cli_error(cli, r ?: -ENOMEM);
    if (cli->json)
        return cli_print_json(cli, jobs);
    if (doc_length(jobs))
        print_jobs(jobs, labels);
    else if (!view_says_none(&view))
        cli_say(any_processes_hidden(view.readings)
                    ? "no job is visible; " HIDDEN_PROCESSES
                    : "no job uses, claims or waits for an accelerator");
    return EXIT_SUCCESS;
}

const struct verb verb_ps = { "ps",
                              run,
                              .most_arguments = SIZE_MAX,
                              .skip_sensors = true,
                              .skip_windows = true,
                              .takes_readings = true };
