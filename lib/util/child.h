/* Runs another program without a shell, with a deadline and a cap on its output. */
#pragma once

#include "util/base.h"

struct child_request {
    const char *const *argv; /* NULL-terminated; argv[0] is looked up in PATH */
    const char *const *env;  /* NULL: ours */
    uint64_t timeout_usec;

    uint64_t grace_usec; /* between SIGTERM and SIGKILL, for a launcher that must end others */
    size_t limit;        /* of output; 0 is LIMIT_FILE */
    bool with_stderr;    /* mixed into the output; otherwise dropped */
};

struct child_result {
    char *output; /* with a NUL added; it may hold others */
    size_t size;
    int status; /* as a shell gives it: 128 + N after signal N */
};

void child_result_clear(struct child_result *result);

/*
 * 0 if the program ended by itself, whatever its status. -ENOENT if there is no such program,
 * -ETIMEDOUT or -EFBIG if it had to be stopped; `result` then holds the output so far. Its
 * process group is killed in every case. Safe in a threaded caller.
 */
int child_run(const struct child_request *request, struct child_result *result);

/* For programs: when SIGINT, SIGTERM or SIGHUP ends us, end the running child's group first. */
void child_end_with_us(void);

/* The same for a program that is about to exit while another thread is in child_run(). */
void child_kill_running(void);

/*
 * For programs whose only children come from child_run: from now on, it also ends the descendants
 * that left the child's group, as the processes of an MPI job do. When a signal ends us in the
 * middle of a run (see above), `tidy` is called once they are gone.
 */
void child_leave_nothing(void (*tidy)(void));

/*
 * Only starts it, in a session of its own and with no signal blocked or ignored. `streams` become
 * its standard ones, with -1 for /dev/null. A NULL `env` is ours.
 */
int child_spawn(const char *const *argv, const char *const *env, const int streams[3],
                pid_t *ret_pid);
