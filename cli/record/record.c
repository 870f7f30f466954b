/* Runs a command, says what it used, and can write what the hardware did meanwhile as a trace. */
#include <poll.h>
#include <sys/wait.h>

#include "cli/cli.h"
#include "cli/record/merge.h"
#include "cli/record/receipt.h"
#include "cli/record/recorder.h"
#include "cli/record/timeline.h"
#include "util/file.h"

#define DEFAULT_INTERVAL_USEC USEC_PER_SEC
#define SILENCE_USEC (5 * USEC_PER_SEC)

struct recording {
    struct trace trace;
    struct command command;
    struct processes processes;
    struct recorder recorder;
    struct timeline timeline;
    struct receipt receipt;
    struct trace summary; /* only its file is used, which is opened and left in the same way */
    json_object *view;    /* the first profile, as the caller can use it */
};

static void recording_clear(struct recording *recording)
{
    processes_finish(&recording->processes);
    strv_clear(&recording->processes.given);
    usages_clear(&recording->receipt.usages);
    faults_clear(&recording->receipt.faults);
    json_object_put(recording->view);
    recorder_clear(&recording->recorder);
    closep(&recording->command.signal_fd);
}

static void reap(struct recording *recording)
{
    int status;

    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        uint64_t now = now_usec(CLOCK_MONOTONIC);

        processes_note_exit(&recording->processes, pid, status, now);

        if (pid == recording->command.pid) {
            recording->command.end_usec = now;
            recording->command.wait_status = status;
        }
    }
}

static void empty_queue(struct recording *recording)
{
    DOC_FOREACH (record, recording->recorder.queue) {
        if (doc_get(record, "type")) {
            timeline_add_event(&recording->timeline, record);
            faults_add_event(&recording->receipt.faults, record);
        } else {
            timeline_add_sample(&recording->timeline, record);
            faults_add_sample(&recording->receipt.faults, record);
            usages_add_sample(&recording->receipt.usages, record);
        }
    }
    doc_replace(&recording->recorder.queue, json_object_new_array());
    trace_flush(&recording->trace);
}

static void follow_command(struct recording *recording)
{
    while (!recording->command.end_usec) {
        struct pollfd fds[1 + RECORDER_FDS] = { { recording->command.signal_fd, POLLIN } };
        uint64_t now = now_usec(CLOCK_MONOTONIC);

        recorder_dispatch(&recording->recorder);
        /* A sample may name a process that is newer than the last look. */
        if (now >= recording->processes.due_usec || doc_length(recording->recorder.queue))
            processes_scan(&recording->processes);
        empty_queue(recording);

        uint64_t due = recorder_prepare(&recording->recorder, fds + 1);

        due = MIN(due, recording->processes.due_usec);
        poll(fds, ELEMENTS(fds), (int)((MAX(due, now) - now) / USEC_PER_MSEC + 1));
        if (fds[0].revents) {
            command_pass_signals(&recording->command);
            reap(recording);
        }
    }
    processes_scan(&recording->processes);
    processes_finish(&recording->processes);
    trace_flush(&recording->trace);
}

static void finish_timeline(struct recording *recording)
{
    const struct command *command = &recording->command;

    recording->receipt.lacks_end = !recorder_finish(&recording->recorder, command->wait_status);
    empty_queue(recording);
    usages_finish(&recording->receipt.usages, recording->view);

    uint64_t last = MAX(recording->timeline.sample_usec, command->start_usec);
    if (command->end_usec > last + recording->recorder.interval_usec + SILENCE_USEC)
        cli_say("the sensors did not answer in the last %llu s of the run",
                (command->end_usec - last) / USEC_PER_SEC);
    timeline_finish(&recording->timeline, command->end_usec);
    trace_flush(&recording->trace);
    /* One that came as the command ended was meant for it, and is not to stop the merge. */
    command_pass_signals(command);
}

/* Returns an exit status, which is 0 if the command has started. */
static int start(struct cli *cli, struct recording *recording)
{
    const char *output = cli_option(cli, "output"), *summary = cli_option(cli, "summary");

    int r = recorder_start(&recording->recorder);

    if (r < 0)
        return cli_error(cli, r);
    if (output && (r = trace_open(output, &recording->trace)) < 0)
        return cli_fail(cli, "cannot write %s: %s", output, strerror(-r));
    if (output && summary && merge_is_output(&recording->trace, summary))
        return cli_misuse(cli, "%s is given to both --output and --summary", output);
    if (summary && (r = trace_open(summary, &recording->summary)) < 0)
        return cli_fail(cli, "cannot write %s: %s", summary, strerror(-r));
    STRV_FOREACH (option, &cli->options)
        if (output && merge_is_output(&recording->trace, startswith(option, "merge=") ?: ""))
            return cli_misuse(cli, "%s is given to both --output and --merge", output);

    if (recording->recorder.profile)
        cli_for_caller(cli, recording->recorder.profile, &recording->view);
    processes_prepare(&recording->processes, &recording->trace, recording->recorder.own.monitor);
    if ((r = command_start(&cli->arguments, &recording->command)) < 0)
        return cli_cannot_run(cli->arguments.items[0], r);
    processes_add_command(&recording->processes, &recording->command, &cli->arguments);
    trace_begin(&recording->trace);
    timeline_start(&recording->timeline, &recording->trace);
    return EXIT_SUCCESS;
}

static int write_summary(struct recording *recording)
{
    cleanup(doc_freep) json_object *document = receipt_to_document(&recording->receipt);
    cleanup(freep) char *text = document ? doc_format_pretty(document) : NULL;
    struct trace *file = &recording->summary;

    if (!file->path)
        return 0;
    file->is_new = false;
    file->failure = !text ? -ENOMEM
                    : S_ISREG(file->file.st_mode) && ftruncate(file->fd, 0) < 0
                        ? negative_errno()
                        : file_write_fd(file->fd, text, strlen(text));
    return trace_close(file);
}

static int record(struct cli *cli, uint64_t interval_usec)
{
    cleanup(recording_clear) struct recording recording = {
        .trace.fd = -1,
        .summary.fd = -1,
        .receipt.usages = { &recording.command, &recording.processes },
        .command.signal_fd = -1,
        .recorder = { cli, interval_usec, .nodes.fd = -1 },
    };

    int status = start(cli, &recording);
    if (status != EXIT_SUCCESS) {
        trace_close(&recording.trace);
        trace_close(&recording.summary);
        return status;
    }
    follow_command(&recording);
    finish_timeline(&recording);
    STRV_FOREACH (option, &cli->options) {
        const char *path = startswith(option, "merge=");

        if (path && !merge_trace(&recording.trace, &recording.command, path))
            break;
    }

    int r = trace_close(&recording.trace);
    if (r < 0)
        status = cli_fail(cli, "%s is incomplete: %s", recording.trace.path, strerror(-r));
    if ((r = write_summary(&recording)) < 0)
        status = cli_fail(cli, "cannot write %s: %s", recording.summary.path, strerror(-r));
    receipt_say(&recording.receipt);
    return command_exit_alike(&recording.command) ?: status;
}

static int run(struct cli *cli)
{
    uint64_t usec = DEFAULT_INTERVAL_USEC;

    if (cli_option(cli, "merge") && !cli_option(cli, "output"))
        return cli_misuse(
            cli, "--merge adds to the trace that record writes, so it needs --output TRACE");
    if (cli_option(cli, "profile"))
        return cli_misuse(cli, "a saved profile has nothing to record; leave out --profile");
    return cli_option_time(cli, "interval", "10ms", "1h", &usec) ?: record(cli, usec);
}

const struct verb verb_record = { "record",
                                  run,
                                  .least_arguments = 1,
                                  .most_arguments = SIZE_MAX,
                                  .runs_command = true,
                                  .skip_windows = true };
