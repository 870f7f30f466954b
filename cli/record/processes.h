/*
 * Follows the command and its descendants through /proc, and writes a slice for each.
 *
 * Looking is all that any user may do without changing how the command runs: ptrace would shut out
 * debuggers and setuid programs, and perf events and the process connector need privileges.
 */
#pragma once

#include "cli/record/command.h"
#include "cli/record/trace_writer.h"
#include "monitor/monitor.h"

struct pids {
    pid_t *items;
    size_t count;
};

enum { ENDED_SLOTS = 1024 };

struct processes {
    struct trace *trace;
    const struct monitor *monitor; /* whose workers are our children too; or NULL */
    struct root *live;             /* NULL without /proc */
    uint64_t command_usec;         /* when it started */
    struct process *living;
    size_t n_living;
    pid_t ended[ENDED_SLOTS]; /* the latest, since a sample may be older than a process's end */
    struct pids listed;       /* all in /proc at the last listing, in rising order */
    char newest[16];          /* the id that the kernel gave out last */
    struct strv given;        /* the ids that HWPROBE_DEVICES held in any of them */
    bool was_busy;
    uint64_t listed_usec;
    uint64_t due_usec; /* of the next look */
};

/* Before the command starts, so that nothing older is taken for a descendant. */
void processes_prepare(struct processes *processes, struct trace *trace,
                       const struct monitor *monitor);
void processes_add_command(struct processes *processes, const struct command *command,
                           const struct strv *words);
void processes_scan(struct processes *processes);
bool processes_include(const struct processes *processes, int64_t pid);

/* For a child of ours that has been waited for. */
void processes_note_exit(struct processes *processes, pid_t pid, int wait_status, uint64_t usec);

/* Ends the slices of those that still run, and leaves them running. `given` stays. */
void processes_finish(struct processes *processes);
