#include "host/process.h"
#include "util/text.h"
#include "util/unicode.h"

#include <inttypes.h>
#include <poll.h>
#include <pwd.h>
#include <sys/syscall.h>

#define PROCESS_FILE(pid, name) TEXT("/proc/%" PRId64 "/" name, pid)

enum { MOST_ANCESTORS = 128 };

bool process_descends_from(struct root *root, int64_t pid, int64_t ancestor)
{
    struct process_stat stat;

    for (int depth = 0; ancestor && pid > 1 && pid != ancestor && depth < MOST_ANCESTORS; depth++)
        pid = process_read_stat(root, pid, &stat) ? stat.parent : 0;
    return pid > 0 && pid == ancestor;
}

int process_open(int64_t pid)
{
    return (int)syscall(SYS_pidfd_open, (pid_t)pid, 0);
}

bool process_has_ended(int64_t pid)
{
    cleanup(closep) int process = process_open(pid);

    return process < 0 ? errno == ESRCH : poll(&(struct pollfd){ process, POLLIN }, 1, 0) > 0;
}

const char *user_name(int64_t uid, struct user_names *names)
{
    struct passwd user, *found = NULL;
    char buffer[4096];

    if (names->name[0] && names->uid == uid)
        return names->name;
    getpwuid_r((uid_t)uid, &user, buffer, sizeof buffer, &found);
    names->uid = uid;
    TEXT_COPY(names->name, found ? found->pw_name : TEXT("%" PRId64, uid));
    return names->name;
}

const char *process_user(struct root *root, int64_t pid, struct user_names *names)
{
    char status[1024] = "";

    if (root)
        root_read_start(root, PROCESS_FILE(pid, "status"), status, sizeof status - 1);

    int64_t uid = text_field_int(status, "Uid", ':');
    return uid < 0 ? NULL : user_name(uid, names);
}

char *process_command_line(struct root *root, int64_t pid, char *buffer, size_t size)
{
    int length = root ? root_read_start(root, PROCESS_FILE(pid, "cmdline"), buffer, size - 1) : 0;

    for (int i = 0; i < length; i++)
        if (!buffer[i] || buffer[i] == '\n' || buffer[i] == '\t')
            buffer[i] = ' ';
    buffer[MAX(length, 0)] = '\0';
    return text_trim(buffer);
}
