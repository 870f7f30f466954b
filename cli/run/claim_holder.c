#include "cli/run/claim_holder.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

/* Readable once the process has ended, even if nobody has waited for it. */
static int open_process(pid_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

/* A pipe that stayed open here would keep its reader waiting after the command had closed it. */
static void close_all_but(int first, int second)
{
    cleanup(strv_clear) struct strv names = { 0 };
    int64_t fd;

    strv_add_words(&names, "0 1 2");
    file_list("/proc/self/fd", "", &names);
    STRV_FOREACH (name, &names)
        if (parse_int(name, &fd) == 0 && fd != first && fd != second)
            close((int)fd);
}

/* A grandchild in a session of its own, so that the command neither waits for it nor kills it. */
static _Noreturn void detach_and_keep(int fd, int process)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, "hwprobe-claim");
    close_all_but(fd, process);
    if (setsid() < 0 || chdir("/") < 0)
        _exit(errno);

    pid_t holder = fork();
    if (holder != 0)
        _exit(holder < 0 ? errno : 0);
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){ process, POLLIN }, 1, -1));
    _exit(0);
}

int claim_holder_start(int fd)
{
    cleanup(closep) int process = open_process(getpid());
    struct sigaction inherited;
    int status = 0;

    if (process < 0)
        return negative_errno();
    /* If it were ignored, there would be no status to wait for. */
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &inherited);

    pid_t child = fork();
    if (child == 0)
        detach_and_keep(fd, process);

    int r = child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 ? negative_errno() : 0;
    sigaction(SIGCHLD, &inherited, NULL);
    return r ?: WIFEXITED(status) ? -WEXITSTATUS(status) : -EINTR;
}

bool process_has_ended(pid_t pid)
{
    cleanup(closep) int process = open_process(pid);

    return process < 0 ? errno == ESRCH : poll(&(struct pollfd){ process, POLLIN }, 1, 0) > 0;
}

static pid_t parent_of(pid_t pid)
{
    cleanup(closep) int fd = open(TEXT("/proc/%d/status", (int)pid), O_RDONLY | O_CLOEXEC);
    cleanup(freep) char *text = NULL;
    int64_t parent = 0;
    char value[32];

    if (fd >= 0 && file_read_fd(fd, LIMIT_FILE, &text, NULL) == 0 &&
        text_field(text, "PPid", ':', value, sizeof value))
        parse_int(value, &parent);
    return (pid_t)parent;
}

bool process_is_ancestor(pid_t pid)
{
    pid_t at = getpid();

    while (at > 0 && at != pid)
        at = parent_of(at);
    return at > 0;
}
