#include "cli/snapshot/store.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "util/child.h"
#include "util/file.h"

/* Git keeps no empty folder. The probes do not list names that start with a dot. */
#define PLACEHOLDER ".keep"
#define TAR_TIMEOUT_USEC (300 * USEC_PER_SEC)

bool store_is_archive(const char *target)
{
    return endswith(target, ".tar.gz") || endswith(target, ".tgz");
}

static bool is_empty_folder(const char *path)
{
    cleanup(strv_clear) struct strv names = { 0 }, dotted = { 0 };

    return file_list(path, "", &names) == 0 && file_list(path, ".", &dotted) == 0 && !names.count &&
           dotted.count <= 2;
}

int store_check(const char *target, struct error *error)
{
    struct stat status;

    if (strlen(target) >= PATH_MAX - TEXT_SIZE)
        return error_set(error, -ENAMETOOLONG, "the path of the snapshot is too long");
    if (lstat(target, &status) < 0 || (!store_is_archive(target) && is_empty_folder(target)))
        return 0;
    return error_set(error, -EEXIST,
                     "%s already exists, and a snapshot never overwrites; give a new name", target);
}

static int write_file(int top, const char *path, const char *data, size_t size)
{
    int fd = openat(top, path + 1, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return negative_errno();

    int r = file_write_fd(fd, data, size);
    return close(fd) < 0 && r == 0 ? negative_errno() : r;
}

static int mark_if_empty(int top, const char *path)
{
    cleanup(strv_clear) struct strv names = { 0 };

    int fd = openat(top, path + 1, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int r = fd < 0 ? negative_errno() : file_list_fd(fd, "", &names);
    return r < 0 || names.count ? r : write_file(top, TEXT("%s/" PLACEHOLDER, path), "", 0);
}

/* Folders are in the tree before their children. Links come last, so nothing goes through one. */
static int write_tree(const struct tree *tree, const char *folder)
{
    cleanup(closep) int top =
        mkdir(folder, 0777) < 0 ? -1 : open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int r = top < 0 ? negative_errno() : 0;

    json_object_object_foreach (tree->folders, path, unused)
        if (r == 0 && unused && mkdirat(top, path + 1, 0777) < 0)
            r = negative_errno();
    json_object_object_foreach (tree->files, file, content)
        r = r
                ?: write_file(top, file, json_object_get_string(content),
                              (size_t)json_object_get_string_len(content));
    json_object_object_foreach (tree->links, link, target)
        if (r == 0 && symlinkat(json_object_get_string(target), top, link + 1) < 0)
            r = negative_errno();
    json_object_object_foreach (tree->folders, made, present)
        if (r == 0 && present)
            r = mark_if_empty(top, made);
    return r;
}

/* The archive names no owner, nor ".", whose mode tar would give to the folder it is unpacked in.
 */
static int pack(const char *folder, const char *archive, struct error *error)
{
    enum { OPTIONS = 9, MOST_NAMES = 64 };
    const char *argv[OPTIONS + MOST_NAMES + 1] = { "tar",       "-czf",      archive,
                                                   "--owner=0", "--group=0", "--numeric-owner",
                                                   "-C",        folder,      "--" };
    cleanup(child_result_clear) struct child_result result = { 0 };
    cleanup(strv_clear) struct strv names = { 0 };

    int r = file_list(folder, "", &names);
    if (r < 0 || names.count > MOST_NAMES)
        return r ?: -E2BIG;
    for (size_t i = 0; i < names.count; i++)
        argv[OPTIONS + i] = names.items[i];

    r = child_run(
        &(struct child_request){ argv, .timeout_usec = TAR_TIMEOUT_USEC, .with_stderr = true },
        &result);
    if (r < 0)
        return error_set(error, r, "cannot run tar: %s", strerror(-r));
    if (result.status)
        return error_set(error, -EIO, "tar failed: %.*s", (int)strcspn(result.output, "\n"),
                         result.output);
    return 0;
}

static int rename_new(const char *from, const char *to)
{
    if (syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    if (errno != EINVAL && errno != ENOSYS)
        return negative_errno();
    /* NFS, and Windows' drives under WSL, lack that flag. */
    if (faccessat(AT_FDCWD, to, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return -EEXIST;
    return rename(from, to) < 0 ? negative_errno() : 0;
}

/* The user's own empty folder stays, since it may be a mount or their working folder. */
static int move_entries(const char *folder, const char *target)
{
    cleanup(strv_clear) struct strv names = { 0 };
    char from[PATH_MAX], to[PATH_MAX];
    size_t moved = 0;

    int r = file_list(folder, "", &names);
    STRV_FOREACH (name, &names) {
        r = r
                ?: rename_new(TEXT_FORMAT(from, "%s/%s", folder, name),
                              TEXT_FORMAT(to, "%s/%s", target, name));
        moved += r == 0;
    }
    while (r < 0 && moved)
        file_remove_tree(TEXT_FORMAT(to, "%s/%s", target, names.items[--moved]));
    return r;
}

static int stage_and_move(const struct tree *tree, const char *target, struct error *error)
{
    char stage[PATH_MAX], folder[PATH_MAX], archive[PATH_MAX];
    bool into_folder = !store_is_archive(target) && is_empty_folder(target);
    int length = (int)strlen(target);

    /* Beside the target, so on its file system. With "./", tar takes no colon for a host's. */
    while (!into_folder && length && target[length - 1] == '/')
        length--;
    while (!into_folder && length && target[length - 1] != '/')
        length--;
    TEXT_FORMAT(stage, "%s%.*s/.hwprobe-snapshot.XXXXXX", *target == '/' ? "" : "./", length,
                target);
    if (!mkdtemp(stage))
        return negative_errno();

    int r = write_tree(tree, TEXT_FORMAT(folder, "%s/tree", stage));
    if (r == 0 && store_is_archive(target))
        r = pack(folder, TEXT_FORMAT(archive, "%s/tree.tar.gz", stage), error)
                ?: rename_new(archive, target);
    else if (r == 0)
        r = into_folder ? move_entries(folder, target) : rename_new(folder, target);
    file_remove_tree(stage);
    return r;
}

int store_tree(const struct tree *tree, const char *target, struct error *error)
{
    static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
    struct error cause = { "" };
    sigset_t held, before;

    /* An interrupt waits until there is nothing half-made to leave behind. */
    sigemptyset(&held);
    FOREACH (ending, endings)
        sigaddset(&held, *ending);
    sigprocmask(SIG_BLOCK, &held, &before);
    signal(SIGXFSZ, SIG_IGN);

    int r = stage_and_move(tree, target, &cause);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return r < 0 ? error_set(error, r, "cannot write %s: %s", target, error_text(&cause, r)) : 0;
}
