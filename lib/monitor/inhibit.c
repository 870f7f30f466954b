#include "monitor/inhibit.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "util/text.h"

#define PATH_IN(folder, name) text_format((char[PATH_MAX]){ 0 }, PATH_MAX, "%s/%s", folder, name)

enum { FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK };

static int lock_inhibit_file(const char *folder)
{
    /* Each holder locks a byte of its own. Only who may write the file can take such a lock. */
    struct flock lock = { .l_type = F_WRLCK,
                          .l_start = (off_t)(now_usec(CLOCK_MONOTONIC) % INT32_MAX),
                          .l_len = 1 };
    const char *path = PATH_IN(folder, "inhibit");
    bool is_first = !inhibit_is_held(folder);

    /* A reader's lock would be in the way, so the file is new, and locked before it is readable. */
    if (is_first)
        unlink(path);

    cleanup(closep) int fd = open(path, O_WRONLY | FLAGS | (is_first ? O_CREAT | O_EXCL : 0), 0600);
    if (fd < 0 || fcntl(fd, F_OFD_SETLK, &lock) < 0 || (is_first && fchmod(fd, 0644) < 0))
        return negative_errno();
    return steal_fd(&fd);
}

int inhibit_take(const char *folder)
{
    /* Where no daemon has run there is no folder, and every user's monitor has to see into it. */
    if (mkdir(folder, 0755) == 0)
        chmod(folder, 0755);

    /*
     * Serializes callers, or two that are both first would unlink each other's file. The daemon
     * cannot open a lock file that root has made, and needs none: it takes one call at a time.
     */
    cleanup(closep) int lock_fd =
        open(PATH_IN(folder, "inhibit.lock"), O_WRONLY | O_CREAT | FLAGS, 0600);
    if (lock_fd >= 0)
        flock(lock_fd, LOCK_EX);
    return lock_inhibit_file(folder);
}

bool inhibit_is_held(const char *folder)
{
    cleanup(closep) int fd = open(PATH_IN(folder, "inhibit"), O_RDONLY | FLAGS);
    struct flock lock = { .l_type = F_RDLCK };

    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
