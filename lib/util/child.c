#include "util/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "util/file.h"
#include "util/number.h"
#include "util/process_stat.h"
#include "util/text.h"

/* A process stuck in a driver outlives SIGKILL, and we must not be stuck with it. */
#define REAP_USEC USEC_PER_SEC
/* Far longer than any one wait below. */
#define PAUSE_USEC (500 * USEC_PER_MSEC)

/* Only programs that run one child at a time read these. */
static _Atomic int running_group, running_wants_grace;

/* Set by child_leave_nothing(). To find descendants is too much for a handler, so it only notes the
 * signal. */
static bool sweeping;
static void (*tidy_up)(void);
static volatile sig_atomic_t fatal_signal;

void child_result_clear(struct child_result *result)
{
    free(result->output);
    *result = (struct child_result){ 0 };
}

int child_spawn(const char *const *argv, const char *const *env, const int streams[3],
                pid_t *ret_pid)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    int r = 0;

    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    posix_spawn_file_actions_init(&files);
    /* The copies first: if a caller has closed its own, one of `streams` may be 0 to 2. */
    for (int fd = STDIN_FILENO; r == 0 && fd <= STDERR_FILENO; fd++)
        r = streams[fd] < 0 ? 0 : posix_spawn_file_actions_adddup2(&files, streams[fd], fd);
    for (int fd = STDIN_FILENO; r == 0 && fd <= STDERR_FILENO; fd++)
        r = streams[fd] >= 0 ? 0
                             : posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
    r = r
            ?: posix_spawnp(ret_pid, argv[0], &files, &attributes, (char *const *)argv,
                            env ? (char *const *)env : environ);

    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return -r;
}

/* Leaves it unreaped, so that its process group id cannot be reused before we kill the group. */
static bool has_ended(pid_t pid)
{
    siginfo_t info = { 0 };

    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

static bool wait_until(pid_t pid, uint64_t deadline)
{
    for (useconds_t pause = 50; !has_ended(pid); pause = MIN(pause + pause / 2, 20000U)) {
        if (now_usec(CLOCK_MONOTONIC) >= deadline)
            return false;
        usleep(pause);
    }
    return true;
}

/* Returns 1 if there may be more, 0 at the end. */
static int read_some(int fd, size_t limit, struct child_result *result)
{
    char chunk[16384];

    ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
    if (got <= 0)
        return got < 0 ? negative_errno() : 0;

    size_t kept = MIN((size_t)got, limit - result->size);
    char *grown = realloc(result->output, result->size + kept + 1);
    if (!grown)
        return -ENOMEM;
    memcpy(grown + result->size, chunk, kept);
    result->output = grown;
    result->size += kept;
    grown[result->size] = '\0';
    return kept < (size_t)got ? -EFBIG : 1;
}

/* Reads the clock. Time for which we were stopped ourselves, as in a paused VM, does not count. */
static bool has_time(uint64_t *now, uint64_t *deadline)
{
    uint64_t before = *now;

    *now = now_usec(CLOCK_MONOTONIC);
    if (*now - before > PAUSE_USEC)
        *deadline += *now - before;
    return *now < *deadline;
}

static int collect(pid_t pid, int fd, const struct child_request *request,
                   struct child_result *result)
{
    uint64_t deadline = now_usec(CLOCK_MONOTONIC) + request->timeout_usec;

    for (uint64_t now = deadline - request->timeout_usec; has_time(&now, &deadline);) {
        if (fatal_signal)
            return -EINTR;

        /* Something that it started may hold the pipe open, so the end of file may never come. */
        bool ended = has_ended(pid);
        int pause_ms = ended ? 0 : (int)MIN((deadline - now) / USEC_PER_MSEC + 1, 100U);
        int ready = poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, pause_ms);

        if (ready == 0 && ended)
            return 0;
        if (ready <= 0)
            continue;

        int r = read_some(fd, request->limit ?: LIMIT_FILE, result);
        if (r < 0)
            return r;
        if (r == 0)
            break;
    }
    while (!fatal_signal && now_usec(CLOCK_MONOTONIC) < deadline)
        if (wait_until(pid, MIN(deadline, now_usec(CLOCK_MONOTONIC) + USEC_PER_SEC)))
            return 0;
    return has_ended(pid) ? 0 : -ETIMEDOUT;
}

/*
 * Kills and reaps the orphans that have come to us, and returns whether there were any. A shell
 * can hand us children of its own through exec, but those are older or in our session.
 */
static bool end_orphans(struct root *live, int64_t since)
{
    cleanup(strv_clear) struct strv names = { 0 };
    struct process_stat stat;
    bool found = false;
    int64_t pid;

    file_list("/proc", "", &names);
    STRV_FOREACH (name, &names) {
        if (parse_int(name, &pid) < 0 || !process_read_stat(live, pid, &stat) ||
            stat.parent != getpid() || stat.session == getsid(0) || stat.start_usec < since)
            continue;
        kill((pid_t)pid, SIGKILL);
        waitpid((pid_t)pid, NULL, WNOHANG);
        found = true;
    }
    return found;
}

/* Each orphan that dies leaves its own children to us, so this takes several rounds. */
static void kill_descendants(struct root *live, int64_t since)
{
    uint64_t deadline = now_usec(CLOCK_MONOTONIC) + 2 * REAP_USEC;
    siginfo_t info;

    while (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && end_orphans(live, since) &&
           now_usec(CLOCK_MONOTONIC) < deadline)
        usleep(1000);
}

static int finish(pid_t pid, uint64_t grace_usec)
{
    int status = 0;

    if (grace_usec && !has_ended(pid)) {
        kill(-pid, SIGTERM);
        wait_until(pid, now_usec(CLOCK_MONOTONIC) + grace_usec);
    }
    kill(-pid, SIGKILL);
    if (!wait_until(pid, now_usec(CLOCK_MONOTONIC) + REAP_USEC))
        return 128 + SIGKILL;

    /* If the caller ignores SIGCHLD there is no status to be had, and the output must speak. */
    waitpid(pid, &status, WNOHANG);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int child_run(const struct child_request *request, struct child_result *result)
{
    cleanup(root_freep) struct root *live = NULL;
    struct process_stat stat = { 0 };
    int ends[2];
    pid_t pid = 0;

    *result = (struct child_result){ .output = calloc(1, 1) };
    if (!result->output || pipe2(ends, O_CLOEXEC) < 0)
        return negative_errno();

    cleanup(closep) int reader = ends[0];
    int r = child_spawn(request->argv, request->env,
                        (int[]){ -1, ends[1], request->with_stderr ? ends[1] : -1 }, &pid);
    close(ends[1]);
    if (r < 0)
        return r;

    running_wants_grace = request->grace_usec > 0;
    running_group = pid;
    if (sweeping && root_open(NULL, NULL, &live) == 0)
        process_read_stat(live, pid, &stat);
    r = collect(pid, reader, request, result);
    result->status = finish(pid, request->grace_usec);
    if (stat.start_usec)
        kill_descendants(live, stat.start_usec);
    running_group = 0;
    if (fatal_signal) {
        tidy_up();
        raise(fatal_signal);
    }
    return r;
}

void child_kill_running(void)
{
    if (running_group)
        kill(-running_group, running_wants_grace ? SIGTERM : SIGKILL);
}

static void end_child_then_us(int number)
{
    if (running_group && sweeping) {
        fatal_signal = number;
        return;
    }
    child_kill_running();
    raise(number);
}

void child_end_with_us(void)
{
    static const int fatal[] = { SIGINT, SIGTERM, SIGHUP };
    struct sigaction action = { .sa_handler = end_child_then_us, .sa_flags = (int)SA_RESETHAND };

    FOREACH (number, fatal) {
        struct sigaction old;

        /* Under nohup, an ignored signal stays ignored. */
        if (sigaction(*number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(*number, &action, NULL);
    }
}

void child_leave_nothing(void (*tidy)(void))
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    tidy_up = tidy;
    sweeping = true;
}
