#include "probe/health/alone.h"

#include <stdio.h>

#include "health/report.h"
#include "model/tags.h"

void alone_free(struct health_state *health)
{
    if (health)
        health_state_clear(health);
    free(health);
}

static int read_log(struct root *root, struct health_state *health, struct moment now)
{
    cleanup(kmsg_clear) struct kmsg_stream stream = { root_open_stream(root, KMSG_PATH) };
    bool is_live = root_is_live(root);
    struct log_mark taken = health->log_mark;
    struct log_entry entry;
    const char *line;
    int r = stream.fd;

    health->log_reach = LOG_UNREAD;
    while (r >= 0 && (r = kmsg_next_line(&stream, &line)) == 0)
        if (log_parse(line, &entry) && !log_mark_covers(&taken, &entry.record))
            r = health_state_add_log(
                health, &entry, is_live ? moment_of_record(&entry.record, now) : entry.record.usec);
    if (r == -EAGAIN || r == -ENODATA)
        health_state_caught_up(health, r == -ENODATA || !stream.lacks_start);
    return r == -ENOMEM ? r : 0;
}

/* The log needs the look to say which devices there are, and the look may then refute the log. */
static int take(struct probe *probe, struct health_state *health, json_object *evidence,
                json_object *profile, struct moment now)
{
    int r = health_state_update(health, profile, evidence, probe->config, now);

    if (r < 0 || !log_matters(profile) || (r = read_log(probe->root, health, now)) < 0)
        return r;
    return root_is_live(probe->root)
               ? health_state_update(health, profile, evidence, probe->config, now)
               : 0;
}

int alone_judge(struct probe *probe, const struct config *config, struct health_state **health,
                json_object *evidence, json_object *profile)
{
    struct moment now = moment_now();

    if (!*health && !(*health = calloc(1, sizeof **health)))
        return -ENOMEM;
    (*health)->is_one_look = true;
    if (!evidence || !root_is_live(probe->root))
        now.wall_usec = 0;

    int r = evidence ? take(probe, *health, evidence, profile, now) : 0;
    r = r ?: report_devices(*health, profile);
    if (r == 0 && config->expectations.count)
        r = tags_derive(profile);
    return r ?: report_machine(*health, config, profile, now) ?: tags_derive(profile);
}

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

int alone_copy_log(struct root *root, json_object *profile, char **ret_text)
{
    cleanup(kmsg_clear) struct kmsg_stream stream = { log_matters(profile)
                                                          ? root_open_stream(root, KMSG_PATH)
                                                          : -1 };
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
