#include "cli/run/claim_holder.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "cli/run/wakeup.h"
#include "host/process.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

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

/* Or whoever kills waiters by their command line would kill this too. */
static void take_own_name(void)
{
    static const char name[] = "hwprobe-claim";
    cleanup(closep) int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    cleanup(freep) char *line = NULL;
    size_t size = 0;

    prctl(PR_SET_NAME, name);
    if (fd >= 0 && file_read_fd(fd, SIZE_MAX / 2, &line, &size) == 0 && size &&
        streq(line, program_invocation_name))
        text_format(memset(program_invocation_name, 0, size), size, "%s", name);
}

/* In a session of its own, so that the command does not kill it with its group. */
static int detach(struct lock_table *claim, int process)
{
    sigset_t all;

    /* It has a descriptor, and is opened anew when it is needed. */
    root_free(steal(claim->live));

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    take_own_name();
    close_all_but(claim->fd, process);
    return setsid() < 0 || chdir("/") < 0 ? errno : 0;
}

static _Noreturn void keep(struct lock_table *claim, int process, const struct strv *names)
{
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){ process, POLLIN }, 1, -1));
    lock_table_leave(claim);
    wakeup_send(claim, names);
    _exit(0);
}

/* An orphan would come back as the command's child, and a shell's `wait` would never end. */
static bool adopts_orphans(void)
{
    int is_subreaper = 0;

    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    return getpid() == 1 || is_subreaper;
}

/* A child that sends no signal when it ends is not one that wait() knows of. */
static int start_unseen_child(struct lock_table *claim, int process, const struct strv *names)
{
    long child = syscall(SYS_clone, 0, 0, 0, 0, 0);

    if (child == 0) {
        detach(claim, process);
        keep(claim, process, names);
    }
    return child < 0 ? negative_errno() : 0;
}

static _Noreturn void start_grandchild(struct lock_table *claim, int process,
                                       const struct strv *names)
{
    int problem = detach(claim, process);
    pid_t holder = problem ? -1 : fork();

    if (holder == 0)
        keep(claim, process, names);
    _exit(problem ?: holder < 0 ? errno : 0);
}

int claim_holder_start(struct lock_table *claim, const struct strv *names)
{
    cleanup(closep) int process = process_open(getpid());
    struct sigaction inherited;
    int status = 0;

    if (process < 0)
        return negative_errno();
    if (adopts_orphans())
        return start_unseen_child(claim, process, names);
    /* If it were ignored, there would be no status to wait for. */
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &inherited);

    pid_t child = fork();
    if (child == 0)
        start_grandchild(claim, process, names);

    int r = child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 ? negative_errno() : 0;
    sigaction(SIGCHLD, &inherited, NULL);
    return r ?: WIFEXITED(status) ? -WEXITSTATUS(status) : -EINTR;
}
