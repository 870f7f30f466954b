/* Preloaded, it makes a program lose a descriptor and some memory with each pair of sockets. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int socketpair(int domain, int type, int protocol, int ends[2])
{
    if (fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) < 0 ||
        mmap(NULL, 2 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
             0) == MAP_FAILED)
        abort();
    return (int)syscall(SYS_socketpair, domain, type, protocol, ends);
}
