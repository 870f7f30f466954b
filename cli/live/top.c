/* The top verb: when to sample, when to get the profile again, and where the result goes. */
#include <poll.h>
#include <signal.h>

#include "cli/live/board.h"
#include "cli/live/table.h"
#include "cli/live/terminal.h"
#include "cli/profile_watch.h"
#include "util/number.h"

/* Without the daemon, for the changes that do not show in /dev. */
#define PROBE_USEC (20 * USEC_PER_SEC)

struct top {
    struct view view;
    struct profile_watch changes;
    uint64_t interval_usec, profile_usec;
    int64_t samples_left; /* below 0 for no end */
};

static void top_clear(struct top *top)
{
    view_clear(&top->view);
    profile_watch_clear(&top->changes);
}

static int take_sample(struct top *top)
{
    uint64_t now = now_usec(CLOCK_MONOTONIC);

    int r = profile_watch_read(&top->changes);
    if (r > 0 || !top->view.profile ||
        (!top->changes.daemon_runs && now - top->profile_usec >= PROBE_USEC)) {
        r = view_load_profile(&top->view);
        top->profile_usec = now;
    }
    top->samples_left--;
    return r ?: view_sample(&top->view);
}

static int print_samples(struct top *top)
{
    struct view *view = &top->view;
    struct cli *cli = view->cli;

    if (!cli->json)
        view_says_none(view);
    for (;;) {
        cli_say_warnings(cli);

        const char *json = cli->json ? doc_format(view->readings) : "";
        int r = !json       ? -ENOMEM
                : cli->json ? 0
                            : readings_print(view->readings, profile_devices(view->profile));
        /* main() reports a broken stdout. */
        if (r < 0 || puts(json) < 0 || fflush(stdout) != 0 || !top->samples_left)
            return r;
        poll(NULL, 0, (int)(top->interval_usec / USEC_PER_MSEC));
        if ((r = take_sample(top)) < 0)
            return r;
    }
}

#if HAVE_NCURSES
static volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
    ending_signal = number;
}

/* Draws, and again after each key, until the next sample is due. False if it is time to end. */
static bool show_until(struct board *board, uint64_t due)
{
    struct pollfd keyboard = { isatty(STDIN_FILENO) ? STDIN_FILENO : -1, POLLIN };

    for (uint64_t now; !ending_signal;) {
        board_draw(board);
        now = MIN(now_usec(CLOCK_MONOTONIC), due);
        if (poll(&keyboard, 1, (int)((due - now + USEC_PER_MSEC - 1) / USEC_PER_MSEC)) == 0)
            return true;
        if (keyboard.revents & (POLLHUP | POLLERR))
            return false;
        for (int key; (key = terminal_next_key());)
            if (!board_press(board, key))
                return false;
    }
    return false;
}

static int show_samples(struct top *top)
{
    static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
    cleanup(board_clear) struct board board = BOARD_INIT(&top->view);

    FOREACH (number, endings)
        sigaction(*number, &(struct sigaction){ .sa_handler = note_signal }, NULL);

    int r = terminal_open(&top->view.cli->error);
    if (r < 0)
        return r;
    while ((r = r ?: board_update(&board)) == 0 &&
           show_until(&board, now_usec(CLOCK_MONOTONIC) + top->interval_usec) && top->samples_left)
        r = take_sample(top);
    terminal_close();
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
    return r;
}
#else
static int show_samples(struct top *top)
{
    return error_set(&top->view.cli->error, -EOPNOTSUPP,
                     "this build has no ncurses; try: hwprobectl top | cat");
}
#endif

static int run(struct cli *cli)
{
    cleanup(top_clear) struct top top = {
        { cli }, PROFILE_WATCH_INIT, USEC_PER_SEC, .samples_left = -1
    };
    const char *count = cli_option(cli, "count");

    int status = cli_option_time(cli, "interval", "100ms", "1h", &top.interval_usec);
    if (status)
        return status;
    if (count && (parse_int(count, &top.samples_left) < 0 || top.samples_left < 1))
        return cli_misuse(cli, "--count is a number from 1 up, not \"%s\"", count);

    int r = profile_watch_start(cli, &top.changes) ?: take_sample(&top);
    if (r == -EINVAL && top.view.profile)
        return cli_misuse(cli, "%s", cli_reason(cli, r));

    bool is_screen = !cli->json && isatty(STDOUT_FILENO) && !streq(getenv("TERM"), "dumb");
    r = r ?: is_screen ? show_samples(&top) : print_samples(&top);
    return r < 0 ? cli_error(cli, r) : EXIT_SUCCESS;
}

const struct verb verb_top = { "top",
                               run,
                               .most_arguments = SIZE_MAX,
                               .skip_sensors = true,
                               .skip_windows = true,
                               .takes_readings = true };
