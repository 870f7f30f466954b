/* What the keys of `top` do. */
#include <limits.h>
#include <signal.h>
#include <sys/syscall.h>

#include "cli/live/board.h"
#include "cli/live/job_words.h"
#include "cli/live/terminal.h"
#include "host/process.h"

enum { COMMAND_STEP = 16, PAGE = 10 };

/*
 * The question names the process as it is once its pidfd is open, so that the signal reaches that
 * one or none. A row of a snapshot, or of a pid that has been reused, is not the process that is
 * there.
 */
static void ask_about_signal(struct board *board)
{
    json_object *job = board->selected < 0 ? NULL : doc_at(board->shown, (size_t)board->selected);
    cleanup(root_freep) struct root *live = NULL;
    int64_t pid = doc_int(job, "pid");
    char line[TEXT_SIZE] = "";

    if (pid <= 0) {
        TEXT_COPY(board->notice, job ? "That row has no process that can be seen from here."
                                     : "First mark a process with the arrow keys.");
        return;
    }

    cleanup(closep) int fd = process_open(pid);
    root_open(NULL, NULL, &live);
    if (live)
        ROOT_READ_LINE(live, TEXT("/proc/%" PRId64 "/comm", pid), line);
    if (!*line || (doc_get(job, "command") && !doc_is(job, "command", line))) {
        TEXT_FORMAT(board->notice,
                    "Process %" PRId64 " has ended, or is not one of this machine's.", pid);
        return;
    }
    TEXT_FORMAT(board->notice, "Signal process %" PRId64 " of %s, %.300s?", pid,
                process_user(live, pid, &(struct user_names){ 0 }) ?: "an unknown user",
                *job_command(job) ? job_command(job) : line);
    board->target = (pid_t)pid;
    board->target_fd = steal_fd(&fd);
    board->mode = MODE_SIGNAL;
}

static void answer_about_signal(struct board *board, int key)
{
    cleanup(closep) int fd = steal_fd(&board->target_fd);
    int number = key == 'y' ? SIGTERM : key == 'i' ? SIGINT : key == 'K' ? SIGKILL : 0;

    board->mode = MODE_WATCHING;
    if (!number)
        TEXT_COPY(board->notice, "No signal was sent.");
    else if ((fd >= 0 ? syscall(SYS_pidfd_send_signal, fd, number, NULL, 0)
                      : kill(board->target, number)) < 0)
        TEXT_FORMAT(board->notice, "Cannot signal process %d: %s.", (int)board->target,
                    strerror(errno));
    else
        TEXT_FORMAT(board->notice, "Sent SIG%s to process %d.",
                    key == 'y'   ? "TERM"
                    : key == 'i' ? "INT"
                                 : "KILL",
                    (int)board->target);
}

static void edit_filter(struct board *board, int key)
{
    size_t length = strlen(board->filter);

    if (key == '\n' || key == PRESSED_ESCAPE)
        board->mode = MODE_WATCHING;
    if (key == PRESSED_ESCAPE)
        length = 0;

    /* All the bytes of a character go together. */
    while (key == PRESSED_BACKSPACE && length && (board->filter[--length] & 0xc0) == 0x80)
        continue;
    if (key >= ' ' && key <= UCHAR_MAX && length + 1 < sizeof board->filter)
        board->filter[length++] = (char)key;
    board->filter[length] = '\0';
}

/* Through the devices that do not fit, and then through the jobs. */
static void move(struct board *board, int steps)
{
    for (; steps > 0; steps--)
        if (board->devices_left > 0 && board->selected < 0) {
            board->devices_left--;
            board->first_device++;
        } else {
            board->selected = MIN(board->selected + 1, (int)doc_length(board->shown) - 1);
        }
    for (; steps < 0; steps++)
        if (board->selected >= 0)
            board->selected--;
        else
            board->first_device = MAX(board->first_device - 1, 0);
}

static void watch(struct board *board, int key)
{
    board->notice[0] = '\0';
    move(board, (key == 'j' || key == PRESSED_DOWN) - (key == 'k' || key == PRESSED_UP) +
                    PAGE * ((key == PRESSED_PAGE_DOWN) - (key == PRESSED_PAGE_UP)));
    board->command_shift = MAX(
        board->command_shift + COMMAND_STEP * ((key == PRESSED_RIGHT) - (key == PRESSED_LEFT)), 0);
    board->sort += key == 's';
    board->is_reversed ^= key == 'r';
    board->only_own ^= key == 'u';
    if (key == PRESSED_ESCAPE)
        board->filter[0] = '\0';
    if (key == 'x')
        ask_about_signal(board);
    else if (key == '/' || key == '?')
        board->mode = key == '/' ? MODE_FILTER : MODE_HELP;
}

bool board_press(struct board *board, int key)
{
    if (key == PRESSED_OTHER)
        return true;
    if (board->mode == MODE_WATCHING && (key == 'q' || key == 'Q'))
        return false;

    if (board->mode == MODE_SIGNAL)
        answer_about_signal(board, key);
    else if (board->mode == MODE_FILTER)
        edit_filter(board, key);
    else if (board->mode == MODE_HELP)
        board->mode = MODE_WATCHING;
    else
        watch(board, key);
    return board_arrange(board) == 0;
}
