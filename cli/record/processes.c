#include "cli/record/processes.h"

#include <fcntl.h>

#include "cli/diagnose/scrub.h"
#include "host/process.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define LEAST_PAUSE_USEC (10 * USEC_PER_MSEC)
#define MOST_PAUSE_USEC (250 * USEC_PER_MSEC)

/* Pausing this many times as long as a scan took holds its cost to 2% of a CPU. */
enum { PAUSE_PER_SCAN = 50 };

enum { COMMAND_SIZE = 1024 };

struct process {
    pid_t pid;
    struct process_stat facts;
    uint64_t start_usec;
    unsigned scans; /* under this name */
    json_object *args;
};

/* Adds a NUL, and returns the size without it; 0 on any failure. */
static size_t read_start(const char *path, char *buffer, size_t size)
{
    cleanup(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, buffer, size - 1);

    buffer[MAX(got, 0)] = '\0';
    return (size_t)MAX(got, 0);
}

static void add_given(struct processes *processes, const char *ids)
{
    cleanup(freep) char *copy = strdup(ids ?: "");

    for (char *cursor = copy, *id; (id = strsep(&cursor, ","));)
        if (*id && !strv_contains(&processes->given, id))
            strv_add(&processes->given, id);
}

static void read_environment(struct processes *processes, struct process *process)
{
    static const char *const ranks[] = { "PMI_RANK=", "PMIX_RANK=", "OMPI_COMM_WORLD_RANK=",
                                         "RANK=" };
    cleanup(closep) int fd = open(TEXT("/proc/%d/environ", process->pid), O_RDONLY | O_CLOEXEC);
    cleanup(freep) char *block = NULL;
    size_t size = 0;
    int64_t rank;

    if (fd < 0 || file_read_fd(fd, LIMIT_FILE, &block, &size) < 0)
        return;
    for (const char *entry = block; entry < block + size; entry += strlen(entry) + 1)
        if (startswith(entry, "HWPROBE_DEVICES="))
            add_given(processes, strchr(entry, '=') + 1);
    /* The last name that is set decides. */
    FOREACH (name, ranks)
        for (const char *entry = block; entry < block + size; entry += strlen(entry) + 1)
            if (parse_int(startswith(entry, *name) ?: "", &rank) == 0)
                doc_set_int(process->args, "rank", rank);
}

/*
 * Takes arguments that each end in a NUL. Spaces within one are kept as tabs until the line has
 * been scrubbed, so that a secret with a space in it is hidden whole.
 */
static void set_command(struct process *process, char *line, size_t size)
{
    for (size_t i = 0; i < size; i++)
        line[i] = (char)(line[i] == ' ' || line[i] == '\n' ? '\t' : line[i] ?: ' ');

    /* Half of a secret would not be recognised. */
    while (size == COMMAND_SIZE - 1 && line[0] && !strchr(" \t", line[strlen(line) - 1]))
        line[strlen(line) - 1] = '\0';
    doc_set(process->args, "command", json_object_new_string(text_trim(line)));
}

static void read_details(struct processes *processes, struct process *process)
{
    char line[COMMAND_SIZE];
    size_t size = read_start(TEXT("/proc/%d/cmdline", process->pid), line, sizeof line);

    if (!size)
        return;
    set_command(process, line, size);
    read_environment(processes, process);
}

static struct process *find(const struct processes *processes, int64_t pid)
{
    for (size_t i = 0; i < processes->n_living; i++)
        if (processes->living[i].pid == pid)
            return &processes->living[i];
    return NULL;
}

bool processes_include(const struct processes *processes, int64_t pid)
{
    return find(processes, pid) || (pid && pid == processes->ended[pid % ENDED_SLOTS]);
}

static struct process *add(struct processes *processes, pid_t pid, const struct process_stat *facts,
                           uint64_t start_usec)
{
    if (array_grow(&processes->living, processes->n_living, sizeof *processes->living) < 0)
        return NULL;

    struct process *process = &processes->living[processes->n_living++];
    *process = (struct process){ pid, *facts, start_usec, .args = json_object_new_object() };
    doc_set_int(process->args, "parent", facts->parent);
    return process;
}

/* The last process takes its place in the list. */
static void end(struct processes *processes, struct process *process, uint64_t usec)
{
    struct track track = { process->pid, process->pid };
    const char *name = process->facts.name;
    cleanup(doc_freep) json_object *args = processes->trace->path ? scrub(process->args) : NULL;

    processes->ended[process->pid % ENDED_SLOTS] = process->pid;
    trace_label(processes->trace, track, "process_name",
                doc_get(process->args, "rank")
                    ? TEXT("%s (rank %lld)", name, (long long)doc_int(process->args, "rank"))
                    : name);
    if (args)
        trace_slice(processes->trace, track, "process", name, process->start_usec, usec, args);
    json_object_put(process->args);
    *process = processes->living[--processes->n_living];
}

static struct pids list_pids(void)
{
    cleanup(strv_clear) struct strv names = { 0 };
    struct pids pids = { 0 };
    int64_t pid;

    file_list("/proc", "", &names);
    STRV_FOREACH (name, &names)
        if (parse_int(name, &pid) == 0 && array_grow(&pids.items, pids.count, sizeof(pid_t)) == 0)
            pids.items[pids.count++] = (pid_t)pid;
    return pids;
}

/* The kernel counts from boot, sleep included, and rounds down. */
static uint64_t start_usec_of(const struct process_stat *facts)
{
    uint64_t since_boot = (uint64_t)facts->start_usec;
    uint64_t now = now_usec(CLOCK_MONOTONIC), boot_now = now_usec(CLOCK_BOOTTIME);

    return now - MIN(boot_now - MIN(since_boot, boot_now), now);
}

static bool adopt(struct processes *processes, pid_t pid)
{
    struct process_stat facts;

    if (find(processes, pid) || !process_read_stat(processes->live, pid, &facts))
        return false;

    const struct process *parent = find(processes, facts.parent);
    if (!parent && (facts.parent != getpid() ||
                    (processes->monitor && workers_has_pid(&processes->monitor->workers, pid))))
        return false;

    uint64_t start_usec = start_usec_of(&facts);
    return add(processes, pid, &facts,
               MAX(start_usec, parent ? parent->start_usec : processes->command_usec));
}

static void adopt_newcomers(struct processes *processes)
{
    const struct pids *old = &processes->listed;
    struct pids now = list_pids();

    if (!now.count)
        return;
    /* Again after a find, since ids wrap around and a child may come before its parent. */
    for (bool found = true; found;) {
        found = false;
        for (size_t i = 0, k = 0; i < now.count; i++) {
            while (k < old->count && old->items[k] < now.items[i])
                k++;
            if (k == old->count || old->items[k] != now.items[i])
                found |= adopt(processes, now.items[i]);
        }
    }
    free(processes->listed.items);
    processes->listed = now;
}

/* Listing /proc is the dear part, and can wait while no process at all has been made. */
static bool may_have_newcomers(struct processes *processes, uint64_t now)
{
    char load[128];

    read_start("/proc/loadavg", load, sizeof load);

    /* An id is given out just before it shows in /proc, and containers may fake this file. */
    const char *newest = text_trim(strrchr(load, ' ') ?: load);
    bool is_busy = !streq(newest, processes->newest);
    bool may = is_busy || processes->was_busy || now - processes->listed_usec >= USEC_PER_SEC;

    TEXT_COPY(processes->newest, newest);
    processes->was_busy = is_busy;
    if (may)
        processes->listed_usec = now;
    return may;
}

static void update(struct processes *processes, struct process *process)
{
    struct process_stat facts;

    if (!process_read_stat(processes->live, process->pid, &facts) ||
        facts.start_usec != process->facts.start_usec) {
        /* Without /proc, the command still lives until it has been waited for. */
        if (process->facts.parent != getpid())
            end(processes, process, now_usec(CLOCK_MONOTONIC));
        return;
    }
    if (!streq(facts.name, process->facts.name))
        process->scans = 0;
    process->facts = facts;

    /* An exec need not change the name, and mostly comes early: look again ever more rarely. */
    if (!(process->scans & (process->scans - 1)))
        read_details(processes, process);
    process->scans++;
    if (facts.has_ended && facts.parent != getpid())
        end(processes, process, now_usec(CLOCK_MONOTONIC));
}

void processes_scan(struct processes *processes)
{
    uint64_t now = now_usec(CLOCK_MONOTONIC), cpu_before = now_usec(CLOCK_THREAD_CPUTIME_ID);

    if (may_have_newcomers(processes, now))
        adopt_newcomers(processes);
    for (size_t i = processes->n_living; i > 0; i--)
        update(processes, &processes->living[i - 1]);

    uint64_t pause = PAUSE_PER_SCAN * (now_usec(CLOCK_THREAD_CPUTIME_ID) - cpu_before);
    processes->due_usec = now + MIN(MAX(pause, LEAST_PAUSE_USEC), MOST_PAUSE_USEC);
}

void processes_prepare(struct processes *processes, struct trace *trace,
                       const struct monitor *monitor)
{
    *processes = (struct processes){ trace, monitor, .listed = list_pids() };
    root_open(NULL, NULL, &processes->live);
    add_given(processes, getenv("HWPROBE_DEVICES"));
}

void processes_add_command(struct processes *processes, const struct command *command,
                           const struct strv *words)
{
    struct process_stat facts = { .parent = getpid() };
    char line[COMMAND_SIZE] = "";
    size_t size = 0;

    process_read_stat(processes->live, command->pid, &facts);
    TEXT_COPY(facts.name, basename(words->items[0]));
    STRV_FOREACH (word, words)
        size = MIN(size + strlen(text_format(line + size, sizeof line - size, "%s", word)) + 1,
                   sizeof line - 1);
    processes->command_usec = command->start_usec;

    /* It may be gone before the first look. */
    struct process *process = add(processes, command->pid, &facts, command->start_usec);
    if (process)
        set_command(process, line, size);
}

void processes_note_exit(struct processes *processes, pid_t pid, int wait_status, uint64_t usec)
{
    struct process *process = find(processes, pid);

    if (!process)
        return;
    doc_set_int(process->args, "status", shell_status(wait_status));
    end(processes, process, usec);
}

void processes_finish(struct processes *processes)
{
    while (processes->n_living) {
        doc_set_bool(processes->living->args, "still_running", true);
        end(processes, processes->living, now_usec(CLOCK_MONOTONIC));
    }
    free(steal(processes->living));
    free(steal(processes->listed.items));
    root_free(steal(processes->live));
}
