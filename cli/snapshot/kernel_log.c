#include <stdio.h>

#include "cli/snapshot/capture.h"
#include "log/parsers.h"

/* What follows "pid=N, name=NAME", or "". The name may have commas of its own. */
static const char *skip_process(const char *pid)
{
    enum { LONGEST_NAME = 15 };
    const char *rest = strchrnul(pid, ','), *name = startswith(rest, ", name=");

    if (!name)
        return rest;
    return memrchr(name, ',', strnlen(name, LONGEST_NAME + 1)) ?: "";
}

/* Drivers name a process with "pid=", or at the end of a line as "in NAME [PID]". */
static void write_without_process(FILE *file, const char *line)
{
    const char *pid = strstr(line, "pid="), *in = strstr(line, " in ");

    if (pid)
        fprintf(file, "%.*spid=0%s\n", (int)(pid - line), line, skip_process(pid));
    else if (in && strchr(in, '['))
        fprintf(file, "%.*s\n", (int)(in - line), line);
    else
        fprintf(file, "%s\n", line);
}

int capture_kernel_log(struct root *root, char **ret_text)
{
    cleanup(kmsg_clear) struct kmsg_stream stream = { root_open_stream(root, KMSG_PATH) };
    cleanup(freep) char *text = NULL;
    struct log_entry entry;
    const char *line;
    size_t size;

    if (stream.fd >= 0) {
        FILE *file = open_memstream(&text, &size);

        while (file && kmsg_next_line(&stream, &line) == 0)
            if (log_parse(line, &entry))
                write_without_process(file, line);
        if (!file || fclose(file) != 0)
            return -ENOMEM;
    }
    *ret_text = steal(text);
    return 0;
}
