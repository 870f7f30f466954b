/*
 * Writes a Chrome JSON trace as it happens. A regular file is a whole JSON document after every
 * flush, so a kill or a full disk costs only what came last. Times are on CLOCK_MONOTONIC.
 *
 * The first failure is kept in `failure`, and later writes do nothing.
 */
#pragma once

#include <sys/stat.h>

#include "model/doc.h"

struct trace {
    const char *path; /* NULL if no trace is wanted; all writes then do nothing */
    int fd;
    struct stat file;
    bool is_new;
    int64_t base_nsec; /* Unix time minus monotonic time */
    off_t written;     /* without the closing brackets */
    char *pending;
    size_t n_pending, room;
    size_t n_events;
    int failure;
};

/* A row of the viewer. */
struct track {
    pid_t pid, tid;
};

/* What the file holds stays until trace_begin. */
int trace_open(const char *path, struct trace *trace);
void trace_begin(struct trace *trace);
void trace_flush(struct trace *trace);

/* Returns `failure`. A file that was made but never begun is removed. */
int trace_close(struct trace *trace);

/* An event that is JSON already: start it, then add its text in any number of pieces. */
void trace_start_event(struct trace *trace);
void trace_add_text(struct trace *trace, const char *text, size_t size);

/* `kind` is "process_name" or "thread_name". */
void trace_label(struct trace *trace, struct track track, const char *kind, const char *name);
void trace_counter(struct trace *trace, const char *name, const char *unit, uint64_t usec,
                   int64_t thousandths);

/* These borrow `args`. */
void trace_instant(struct trace *trace, const char *name, uint64_t usec, json_object *args);
void trace_slice(struct trace *trace, struct track track, const char *category, const char *name,
                 uint64_t start_usec, uint64_t end_usec, json_object *args);

/* "-1.500" */
char *format_thousandths(char buffer[32], int64_t thousandths);
#define FORMAT_THOUSANDTHS(thousandths) format_thousandths((char[32]){ 0 }, thousandths)

/* A number that is written so. NULL without memory. */
json_object *new_thousandths(int64_t thousandths);
