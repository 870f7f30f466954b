/* `hwprobectl inhibit`: a reset or a driver's upgrade, with none of our processes in its way. */
#include <poll.h>
#include <sys/wait.h>

#include "cli/cli.h"
#include "cli/help.h"
#include "cli/record/command.h"
#include "client/admin.h"
#include "host/process.h"
#include "monitor/cache.h"
#include "monitor/inhibit.h"
#include "monitor/protocol.h"
#include "util/file.h"

/* Longer than a worker idles, and than a library takes to start. */
#define PATIENCE_FOR_WORKERS_USEC (15 * USEC_PER_SEC)

/* A process has closed its files once its last thread has gone, reaped or not. */
static bool is_live_worker(struct root *live, const char *pid)
{
    struct process_stat stat;

    return process_read_stat(live, strtoll(pid, NULL, 10), &stat) &&
           streq(stat.name, WORKER_PROGRAM) && !stat.has_ended;
}

/* Whoever's they are. No new one loads a library while the pause is held. */
static void await_workers(void)
{
    cleanup(strv_clear) struct strv pids = { 0 };
    cleanup(root_freep) struct root *live = NULL;
    uint64_t deadline = now_usec(CLOCK_MONOTONIC) + PATIENCE_FOR_WORKERS_USEC;

    root_open(NULL, NULL, &live);
    file_list("/proc", "", &pids);
    STRV_FOREACH (pid, &pids) {
        while (is_live_worker(live, pid) && now_usec(CLOCK_MONOTONIC) < deadline)
            usleep(5000);
        if (is_live_worker(live, pid))
            cli_say("process %s (" WORKER_PROGRAM
                    ") has not ended, and may have a device open; going on",
                    pid);
    }
}

static int run_command(const struct strv *words, struct command *command)
{
    int r = command_start(words, command);

    while (r == 0 && waitpid(command->pid, &command->wait_status, WNOHANG) == 0) {
        poll(&(struct pollfd){ command->signal_fd, POLLIN }, 1, -1);
        command_pass_signals(command);
    }
    return r;
}

static int run(struct cli *cli)
{
    struct command command = { 0 };

    if (!cli->after_dashes || cli->after_dashes != cli->arguments.count)
        return help_refuse(cli, "give a command after --");
    if (cli_refuse_sources(cli, "is about this machine and its hwprobed"))
        return EXIT_NOT_STARTED;

    int fd = admin_inhibit(cli->context);
    bool has_daemon = fd != -EHOSTUNREACH;
    if (fd < 0 && has_daemon)
        return cli_error(cli, fd);
    if (!has_daemon && geteuid() != 0)
        return cli_fail(cli, "only root may inhibit; run it with sudo");
    /* Clients that probe by themselves heed it too. */
    if (!has_daemon && (fd = inhibit_take(DAEMON_FOLDER)) < 0)
        cli_say("going on, though other programs that use hwprobe may open a device: cannot "
                "lock " DAEMON_FOLDER ": %s",
                strerror(-fd));
    await_workers();

    int r = run_command(&cli->arguments, &command);
    closep(&fd);
    /* So that the caller's next question is answered of the machine as it is now. */
    hwprobe_set_timeout(cli->context, 4 * PATIENCE_FOR_WORKERS_USEC);
    if (has_daemon && admin_rescan(cli->context) < 0)
        cli_say("%s", hwprobe_message(cli->context));
    return r < 0 ? cli_cannot_run(cli->arguments.items[0], r) : command_exit_alike(&command);
}

const struct verb verb_inhibit = { "inhibit", run, .most_arguments = SIZE_MAX, .runs_command = true,
                                   .like_env = true };
