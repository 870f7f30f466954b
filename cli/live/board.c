#include "cli/live/board.h"

#include "cli/live/job_words.h"
#include "client/turns/jobs.h"
#include "host/process.h"

/* Each sorts by a key of the jobs. Numbers come with the most first, unless they are ordinals. */
static const struct {
    const char *name, *key;
    int sign;
} sorts[] = {
    { "device", "devices", 1 },   { "memory", "mem_bytes", -1 }, { "load", "busy_percent", -1 },
    { "CPU", "cpu_percent", -1 }, { "RAM", "ram_bytes", -1 },    { "age", "since_usec", 1 },
    { "user", "user", 1 },        { "pid", "pid", 1 },
};

void board_clear(struct board *board)
{
    offers_clear(&board->offers);
    json_object_put(board->listed_profile);
    json_object_put(board->labels);
    json_object_put(board->jobs);
    json_object_put(board->shown);
    closep(&board->target_fd);
}

const char *board_sort_name(const struct board *board)
{
    return sorts[board->sort % ELEMENTS(sorts)].name;
}

static int compare_values(json_object *a, json_object *b)
{
    if (json_object_is_type(a ?: b, json_type_int))
        return COMPARE(json_object_get_int64(a), json_object_get_int64(b));
    return strcmp(json_object_get_string(doc_at(a, 0) ?: a) ?: "",
                  json_object_get_string(doc_at(b, 0) ?: b) ?: "");
}

struct sorted_job {
    json_object *job, *value;
    size_t place;
    int sign;
};

/* The queue stays at the end, and in its own order. */
static int in_order(const void *first, const void *second)
{
    const struct sorted_job *a = first, *b = second;
    bool waits = doc_is(a->job, "state", "waiting");

    int order = waits - doc_is(b->job, "state", "waiting");
    if (!order && !waits)
        order = a->sign * compare_values(a->value, b->value);
    return order ?: COMPARE(a->place, b->place);
}

static bool passes(const struct board *board, json_object *job, const char *own_name)
{
    static const char *const keys[] = { "user", "pid",       "command_line", "command",
                                        "unit", "container", "state" };

    if (board->only_own && !doc_is(job, "user", own_name))
        return false;
    FOREACH (key, keys)
        if (strcasestr(json_object_get_string(doc_get(job, *key)) ?: "", board->filter))
            return true;
    return false;
}

int board_arrange(struct board *board)
{
    cleanup(freep) struct sorted_job *list = calloc(doc_length(board->jobs) + 1, sizeof *list);
    cleanup(doc_freep) json_object *shown = json_object_new_array();
    int64_t selected_pid =
        board->selected < 0 ? 0 : doc_int(doc_at(board->shown, (size_t)board->selected), "pid");
    const char *own_name = board->only_own ? user_name(getuid(), &(struct user_names){ 0 }) : "";
    size_t sort = board->sort % ELEMENTS(sorts), count = 0;
    int r = 0;

    if (!list || !shown)
        return -ENOMEM;
    DOC_FOREACH (job, board->jobs)
        if (passes(board, job, own_name))
            list[count++] =
                (struct sorted_job){ job, doc_get(job, sorts[sort].key), job_index,
                                     board->is_reversed ? -sorts[sort].sign : sorts[sort].sign };
    if (count)
        qsort(list, count, sizeof *list, in_order);

    /* The mark follows its process, and goes with it, so that a key never hits another. */
    board->selected = selected_pid ? -1 : MIN(board->selected, (int)count - 1);
    for (size_t i = 0; i < count; i++) {
        keep_error(&r, doc_append(shown, json_object_get(list[i].job)));
        if (selected_pid && doc_int(list[i].job, "pid") == selected_pid)
            board->selected = (int)i;
    }
    doc_replace(&board->shown, steal(shown));
    return r;
}

/* Since the last sample; for a process that is new to us, since it started. */
static int add_cpu_shares(const struct board *board, json_object *jobs, uint64_t now)
{
    cleanup(doc_freep) json_object *before = json_object_new_object();
    int r = 0;

    DOC_FOREACH (job, board->jobs)
        if (doc_get(job, "cpu_usec"))
            keep_error(&r,
                       doc_set(before, PHRASE(words_number, job, "pid", ""), json_object_get(job)));
    DOC_FOREACH (job, jobs) {
        json_object *last = doc_get(before, PHRASE(words_number, job, "pid", ""));
        int64_t span =
            (int64_t)now - (last ? (int64_t)board->jobs_usec : doc_int(job, "since_usec"));
        int64_t used = doc_int(job, "cpu_usec") - doc_int(last, "cpu_usec");

        if (doc_get(job, "cpu_usec") && span > 0)
            keep_error(&r, doc_set_int(job, "cpu_percent", MAX(used, 0) * 100 / span));
    }
    return r;
}

static int update_offers(struct board *board)
{
    cleanup(lock_table_close) struct lock_table table = LOCK_TABLE_INIT;
    struct view *view = board->view;
    int r = 0;

    if (board->listed_profile != view->profile) {
        doc_replace(&board->listed_profile, json_object_get(view->profile));
        doc_replace(&board->labels, labels_new(view->profile));
        r = offers_list(view->cli->context, view->profile, 0, &board->offers);
    }
    offers_set_readings(&board->offers, view->readings);

    bool has_table = lock_table_open(&table, cli_option(view->cli, "root"), NULL) == 0;
    return r ?: offers_read_claims(&board->offers, has_table ? &table : NULL);
}

int board_update(struct board *board)
{
    cleanup(doc_freep) json_object *jobs = NULL;
    struct view *view = board->view;
    uint64_t now = now_usec(CLOCK_REALTIME);
    unsigned flags = JOBS_BY_PROCESS | (view->cli->arguments.count ? 0 : JOBS_EVERY_WAITER);

    int r = update_offers(board);
    r = r ?: jobs_list(view->cli->context, view->profile, view->readings, flags, &jobs);
    r = r ?: add_cpu_shares(board, jobs, now);

    if (r < 0)
        return r;
    doc_replace(&board->jobs, steal(jobs));
    board->jobs_usec = now;
    return board_arrange(board);
}
