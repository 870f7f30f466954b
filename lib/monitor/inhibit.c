#include "monitor/inhibit.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "util/text.h"

#define PATH_IN(folder) text_format((char[PATH_MAX]){ 0 }, PATH_MAX, "%s/inhibit", folder)

enum { FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK };

int inhibit_take(const char *folder)
{
    /* Each holder locks a byte of its own. Only who may write the file can take such a lock. */
    struct flock lock = { .l_type = F_WRLCK,
                          .l_start = (off_t)(now_usec(CLOCK_MONOTONIC) % INT32_MAX),
                          .l_len = 1 };
    bool is_first = !inhibit_is_held(folder);

    /* A reader's lock would be in the way, so the file is new and is locked before anyone can read
     * it. */
    if (is_first)
        unlink(PATH_IN(folder));

    cleanup(closep) int fd =
        open(PATH_IN(folder), O_WRONLY | FLAGS | (is_first ? O_CREAT | O_EXCL : 0), 0600);
    if (fd < 0 || fcntl(fd, F_OFD_SETLK, &lock) < 0 || (is_first && fchmod(fd, 0644) < 0))
        return negative_errno();
    return steal_fd(&fd);
}

bool inhibit_is_held(const char *folder)
{
    cleanup(closep) int fd = open(PATH_IN(folder), O_RDONLY | FLAGS);
    struct flock lock = { .l_type = F_RDLCK };

    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
