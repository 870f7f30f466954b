#include "cli/run/wakeup.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "client/turns/claims.h"
#include "util/text.h"

static int open_socket(void)
{
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* Returns its length. */
static socklen_t make_address(const struct lock_table *table, int64_t ticket,
                              struct sockaddr_un *address)
{
    struct stat folder = { 0 };

    fstat(table->fd, &folder);
    *address = (struct sockaddr_un){ AF_UNIX };
    text_format(address->sun_path + 1, sizeof address->sun_path - 1, "hwprobe-run/%ju/%ju/%" PRId64,
                (uintmax_t)folder.st_dev, (uintmax_t)folder.st_ino, ticket);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address->sun_path + 1));
}

int wakeup_open(const struct lock_table *table, int64_t ticket)
{
    cleanup(closep) int fd = open_socket();
    struct sockaddr_un address;
    socklen_t length = make_address(table, ticket, &address);

    return fd >= 0 && bind(fd, (struct sockaddr *)&address, length) == 0 ? steal_fd(&fd) : -1;
}

bool wakeup_receive(int fd)
{
    bool was_woken = false;

    while (recv(fd, &(char){ 0 }, 1, 0) >= 0)
        was_woken = true;
    return was_woken;
}

static int64_t first_running(struct lock_table *table, const char *name)
{
    TICKET_FOREACH (ticket, table, MARK_WANTED, name)
        if (waiter_read_if_running(table, ticket, &(struct entry){ 0 }))
            return ticket;
    return 0;
}

void wakeup_send(struct lock_table *table, const struct strv *names)
{
    cleanup(closep) int fd = -1;
    struct sockaddr_un address;
    int64_t last = 0;

    STRV_FOREACH (name, names) {
        int64_t ticket = first_running(table, name);

        if (!ticket || ticket == last)
            continue;

        socklen_t length = make_address(table, last = ticket, &address);
        fd = fd < 0 ? open_socket() : fd;
        sendto(fd, "", 1, MSG_NOSIGNAL, (struct sockaddr *)&address, length);
    }
}
