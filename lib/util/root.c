#include "util/root.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "util/file.h"
#include "util/number.h"

enum { MOST_LINKS = 40 };

struct root {
    int fd; /* of the snapshot's folder; -1 on the live machine */
    bool has_openat2;
    root_observer *observer;
    void *userdata;
    int refusal;
    struct error refusal_error;
};

bool root_is_live(const struct root *root)
{
    return root->fd < 0;
}

void root_observe(struct root *root, root_observer *observer, void *userdata)
{
    root->observer = observer;
    root->userdata = userdata;
}

static void notice(const struct root *root, const char *path, const char *data, size_t size)
{
    if (root->observer)
        root->observer(root->userdata, path, data, size);
}

void root_refuse(struct root *root, int code, const char *message)
{
    if (!root->refusal)
        root->refusal = error_set(&root->refusal_error, code, "%s", message);
}

int root_take_refusal(struct root *root, struct error *error)
{
    int r = root->refusal;

    if (r < 0)
        *error = root->refusal_error;
    root->refusal = 0;
    return r;
}

/* `path` must have no links before its last part. */
static int read_link_at(const struct root *root, const char *path, char *target)
{
    ssize_t length = root_is_live(root) ? readlink(path, target, TEXT_SIZE)
                                        : readlinkat(root->fd, path + 1, target, TEXT_SIZE);

    if (length < 0)
        return negative_errno();
    if (length == TEXT_SIZE)
        return -ENAMETOOLONG;
    target[length] = '\0';
    return 0;
}

static void drop_last_part(char *path)
{
    char *slash = strrchr(path, '/');

    if (slash)
        *slash = '\0';
}

/* Follows links as the kernel would if the root were "/". Gives "" for the root itself. */
static int walk(const struct root *root, const char *path, char *done)
{
    char pending[2 * TEXT_SIZE], target[TEXT_SIZE], joined[sizeof pending];
    char *rest = TEXT_FORMAT(pending, "%s", path);
    int links = 0;

    done[0] = '\0';
    for (char *part; (part = strsep(&rest, "/"));) {
        size_t used = strlen(done);

        if (streq(part, ".."))
            drop_last_part(done);
        if (!*part || streq(part, ".") || streq(part, ".."))
            continue;
        if (used + strlen(part) + 2 > TEXT_SIZE)
            return -ENAMETOOLONG;
        text_format(done + used, TEXT_SIZE - used, "/%s", part);

        int r = read_link_at(root, done, target);
        if (r == -EINVAL)
            continue;
        if (r < 0)
            return r;
        if (++links > MOST_LINKS || (rest && strlen(rest) >= TEXT_SIZE))
            return -ELOOP;
        done[target[0] == '/' ? 0 : used] = '\0';
        TEXT_FORMAT(joined, "%s/%s", target, rest ?: "");
        rest = TEXT_FORMAT(pending, "%s", joined);
    }
    return 0;
}

/* Linux 5.6 confines a lookup in one call. The floor's headers predate it. */
static int open_confined(int folder, const char *path, int flags)
{
#ifdef SYS_openat2
    enum { NO_MAGICLINKS = 0x02, IN_ROOT = 0x10 };
    uint64_t how[3] = { (unsigned)flags, 0, NO_MAGICLINKS | IN_ROOT };
    long fd = syscall(SYS_openat2, folder, path, how, sizeof how);

    return fd < 0 ? negative_errno() : (int)fd;
#else
    return -ENOSYS;
#endif
}

static int open_in_snapshot(const struct root *root, const char *path, int flags)
{
    char resolved[TEXT_SIZE];

    /* EAGAIN: a rename somewhere on the system raced with "..". */
    int r = root->has_openat2 ? open_confined(root->fd, path, flags | O_CLOEXEC) : -EAGAIN;
    if (r != -EAGAIN)
        return r;

    r = walk(root, path, resolved);
    if (r < 0)
        return r;
    r = openat(root->fd, TEXT(".%s", resolved), flags | O_CLOEXEC | O_NOFOLLOW);
    return r < 0 ? negative_errno() : r;
}

static int refuse_size(struct root *root, const char *path, size_t limit)
{
    root_refuse(root, -EFBIG, TEXT("%s is larger than the limit of %zu MiB", path, limit >> 20));
    return -EFBIG;
}

/* A process that is short of descriptors must not conclude that the hardware has gone. */
static int refuse_shortage(struct root *root, const char *path, int r)
{
    if (r == -EMFILE || r == -ENFILE || r == -ENOMEM)
        root_refuse(root, r, TEXT("cannot read %s: %s", path, strerror(-r)));
    return r;
}

static int open_file(struct root *root, const char *path, size_t limit)
{
    struct stat status;

    if (root_is_live(root)) {
        int live = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
        return live < 0 ? refuse_shortage(root, path, negative_errno()) : live;
    }

    cleanup(closep) int fd = open_in_snapshot(root, path, O_RDONLY | O_NOCTTY | O_NONBLOCK);
    if (fd < 0)
        return refuse_shortage(root, path, fd);
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return -EINVAL;
    if ((uint64_t)status.st_size > limit)
        return refuse_size(root, path, limit);
    return steal_fd(&fd);
}

int root_open_stream(struct root *root, const char *path)
{
    if (!root_is_live(root))
        return open_file(root, path, SIZE_MAX);

    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    return fd < 0 ? negative_errno() : fd;
}

int root_read(struct root *root, const char *path, size_t limit, char **ret_data, size_t *ret_size)
{
    size_t size;

    cleanup(closep) int fd = open_file(root, path, limit);
    if (fd < 0)
        return fd;

    int r = file_read_fd(fd, limit, ret_data, &size);
    if (r == -EFBIG)
        return refuse_size(root, path, limit);
    if (r == -ENOMEM)
        root_refuse(root, r, TEXT("out of memory while reading %s", path));
    if (r < 0)
        return r;

    notice(root, path, *ret_data, size);
    if (ret_size)
        *ret_size = size;
    return 0;
}

int root_read_text(struct root *root, const char *path, char **ret_text)
{
    return root_read(root, path, LIMIT_FILE, ret_text, NULL);
}

int root_read_start(struct root *root, const char *path, void *buffer, size_t size)
{
    cleanup(closep) int fd = open_file(root, path, LIMIT_FILE);
    if (fd < 0)
        return fd;

    ssize_t got = TEMP_FAILURE_RETRY(read(fd, buffer, size));
    if (got < 0)
        return negative_errno();
    notice(root, path, buffer, (size_t)got);
    return (int)got;
}

int root_read_end(struct root *root, const char *path, void *buffer, size_t size)
{
    cleanup(closep) int fd = open_file(root, path, SIZE_MAX);
    if (fd < 0)
        return fd;

    off_t end = lseek(fd, 0, SEEK_END);
    ssize_t got = end < 0 ? -1 : pread(fd, buffer, size, MAX(end - (off_t)size, 0));
    if (got < 0)
        return negative_errno();
    notice(root, path, buffer, (size_t)got);
    return (int)got;
}

int root_read_line(struct root *root, const char *path, char *buffer, size_t size)
{
    char raw[TEXT_SIZE];

    int r = root_read_start(root, path, raw, sizeof raw - 1);
    if (r < 0)
        return r;
    raw[r] = '\0';
    *strchrnul(raw, '\n') = '\0';

    const char *line = text_trim(raw);
    if (!*line)
        return -ENODATA;
    text_copy(buffer, size, line);
    return 0;
}

bool root_line_is(struct root *root, const char *path, const char *expected)
{
    char line[128];

    return ROOT_READ_LINE(root, path, line) == 0 && streq(line, expected);
}

int root_read_int(struct root *root, const char *path, int64_t *ret_value)
{
    char line[64];

    int r = ROOT_READ_LINE(root, path, line);
    return r < 0 ? r : parse_int(line, ret_value);
}

int root_read_hex(struct root *root, const char *path, uint64_t *ret_value)
{
    char line[64];

    int r = ROOT_READ_LINE(root, path, line);
    return r < 0 ? r : parse_hex(line, ret_value);
}

static int read_cpus(struct root *root, const char *path,
                     int (*parse)(const char *, struct cpuset *), struct cpuset *ret_set)
{
    cleanup(freep) char *text = NULL;

    int r = root_read_text(root, path, &text);
    if (r == 0)
        r = parse(text_trim(text), ret_set);
    if (r == -E2BIG)
        root_refuse(root, r, TEXT("%s goes past the limit of %d CPUs", path, LIMIT_CPUS));
    return r;
}

int root_read_cpu_list(struct root *root, const char *path, struct cpuset *ret_set)
{
    return read_cpus(root, path, cpuset_parse_list, ret_set);
}

int root_read_cpu_mask(struct root *root, const char *path, struct cpuset *ret_set)
{
    return read_cpus(root, path, cpuset_parse_mask, ret_set);
}

bool root_exists(struct root *root, const char *path)
{
    cleanup(closep) int fd = root_is_live(root) ? -1 : open_in_snapshot(root, path, O_PATH);
    bool exists = root_is_live(root) ? access(path, F_OK) == 0 : fd >= 0;

    if (exists)
        notice(root, path, NULL, 0);
    return exists;
}

bool root_has_node(struct root *root, const char *path)
{
    struct stat status;

    /* A container runtime that is asked to mount a missing node makes a folder in its place. */
    if (root_is_live(root) && (stat(path, &status) < 0 || !S_ISCHR(status.st_mode)))
        return false;
    return root_exists(root, path);
}

int root_read_link(struct root *root, const char *path, char ret_target[TEXT_SIZE])
{
    char folder[TEXT_SIZE], resolved[TEXT_SIZE];
    int r;

    if (root_is_live(root)) {
        r = read_link_at(root, path, ret_target);
    } else {
        drop_last_part(TEXT_FORMAT(folder, "%s", path));
        r = walk(root, folder, resolved);
        if (r == 0)
            r = read_link_at(root, TEXT("%s/%s", resolved, basename(path)), ret_target);
    }
    if (r == 0 || r == -EINVAL)
        notice(root, path, NULL, 0);
    return r;
}

int root_resolve(struct root *root, const char *path, char ret_path[TEXT_SIZE])
{
    char resolved[TEXT_SIZE];

    int r = walk(root, path, resolved);
    if (r < 0)
        return r;
    notice(root, path, NULL, 0);
    text_format(ret_path, TEXT_SIZE, "%s", *resolved ? resolved : "/");
    return 0;
}

uint64_t root_identity(struct root *root, const char *path)
{
    struct stat status;

    return root_is_live(root) && lstat(path, &status) == 0 ? status.st_ino : 0;
}

static struct strv list(struct root *root, const char *folder, const char *prefix, bool numbered)
{
    struct strv names = { 0 };
    size_t kept = 0;
    int r;

    if (root_is_live(root))
        r = file_list(folder, prefix, &names);
    else if ((r = open_in_snapshot(root, folder, O_RDONLY | O_DIRECTORY)) >= 0)
        r = file_list_fd(r, prefix, &names);
    if (refuse_shortage(root, folder, r) == 0)
        notice(root, folder, NULL, 0);

    STRV_FOREACH (name, &names) {
        if (numbered && !text_is_numbered(name, prefix)) {
            free(name);
            continue;
        }
        names.items[kept++] = name;
        if (root->observer)
            notice(root, TEXT("%s/%s", folder, name), NULL, 0);
    }
    names.count = kept;
    return names;
}

struct strv root_list(struct root *root, const char *folder, const char *prefix)
{
    return list(root, folder, prefix, false);
}

struct strv root_list_numbered(struct root *root, const char *folder, const char *prefix)
{
    return list(root, folder, prefix, true);
}

static bool is_machine(struct root *root)
{
    static const char *const signs[] = { "/proc/cpuinfo", "/proc/meminfo", "/sys/devices",
                                         "/sys/bus", "/sys/class" };

    FOREACH (sign, signs)
        if (root_exists(root, *sign))
            return true;
    return false;
}

int root_open(const char *folder, struct error *error, struct root **ret_root)
{
    cleanup(root_freep) struct root *root = calloc(1, sizeof *root);

    if (!root)
        return -ENOMEM;
    root->fd = -1;
    if (folder && !streq(folder, "/")) {
        root->fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (root->fd < 0)
            return error_set(error, negative_errno(), "cannot open the snapshot %s: %m", folder);

        cleanup(closep) int trial = open_confined(root->fd, "/", O_PATH | O_CLOEXEC);
        root->has_openat2 = trial >= 0;
    }
    if (!is_machine(root))
        return error_set(
            error, -ENOMEDIUM,
            root_is_live(root)
                ? "cannot probe the machine at %s: /proc and /sys are hidden or not mounted"
                : "%s is not a snapshot: it has neither proc/cpuinfo nor sys/devices. Make one "
                  "with: hwprobectl snapshot",
            folder ?: "/");
    *ret_root = steal(root);
    return 0;
}

void root_free(struct root *root)
{
    if (root)
        closep(&root->fd);
    free(root);
}
