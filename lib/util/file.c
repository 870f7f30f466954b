#include "util/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/text.h"

int file_read_fd(int fd, size_t limit, char **ret_data, size_t *ret_size)
{
    cleanup(freep) char *data = NULL;
    size_t used = 0, room = 0;

    for (;;) {
        if (used == room) {
            room = MIN(MAX(2 * room, (size_t)4096), limit + 1);

            char *grown = realloc(data, room + 1);
            if (!grown)
                return -ENOMEM;
            data = grown;
        }

        ssize_t got = TEMP_FAILURE_RETRY(read(fd, data + used, room - used));
        if (got < 0)
            return negative_errno();
        if (got == 0)
            break;
        used += (size_t)got;
        if (used > limit)
            return -EFBIG;
    }

    data[used] = '\0';
    *ret_data = steal(data);
    if (ret_size)
        *ret_size = used;
    return 0;
}

int file_read(const char *path, size_t limit, char **ret_data, size_t *ret_size)
{
    /* A FIFO that nobody writes to must not block the open; one from <(command) must be read. */
    cleanup(closep) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

    if (fd < 0 || fcntl(fd, F_SETFL, 0) < 0)
        return negative_errno();
    return file_read_fd(fd, limit, ret_data, ret_size);
}

int file_read_text(const char *path, size_t limit, struct error *error, char **ret_text)
{
    cleanup(freep) char *data = NULL;
    size_t size = 0;

    int r = file_read(path, limit, &data, &size) ?: text_decode(data, size, ret_text);

    if (r == -EFBIG)
        return error_set(error, r, "%s: larger than the limit of %zu MiB", path, limit >> 20);
    if (r == -EILSEQ)
        return error_set(error, r, "%s: not a text file (it holds NUL bytes)", path);
    if (r < 0)
        return error_set(error, r, "%s: %s", path, strerror(-r));
    return 0;
}

int file_write_fd(int fd, const void *data, size_t size)
{
    for (const char *rest = data; size;) {
        ssize_t wrote = TEMP_FAILURE_RETRY(write(fd, rest, size));

        if (wrote < 0)
            return negative_errno();
        rest += wrote;
        size -= (size_t)wrote;
    }
    return 0;
}

int file_replace(const char *path, const char *text)
{
    const char *name = basename(path);
    char temporary[PATH_MAX + 16];

    TEXT_FORMAT(temporary, "%.*s.%s.tmpXXXXXX", (int)(name - path), path, name);
    cleanup(closep) int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return negative_errno();

    int r = file_write_fd(fd, text, strlen(text));
    if (r == 0 && (fchmod(fd, 0644) < 0 || fsync(fd) < 0 || rename(temporary, path) < 0))
        r = negative_errno();
    if (r < 0)
        unlink(temporary);
    return r;
}

void file_remove_leftovers(const char *folder, const char *name)
{
    cleanup(strv_clear) struct strv names = { 0 };
    char path[PATH_MAX];

    file_list(folder, ".", &names);
    STRV_FOREACH (found, &names)
        if (fnmatch(TEXT(".%s.tmp??????", name), found, 0) == 0)
            unlink(TEXT_FORMAT(path, "%s/%s", folder, found));
}

int file_make_folders(const char *path)
{
    cleanup(freep) char *partial = strdup(path);

    if (!partial)
        return -ENOMEM;
    for (char *end = partial; *end;) {
        end = strchrnul(end + 1, '/');

        char next = *end;
        *end = '\0';
        if (mkdir(partial, 0755) < 0 && errno != EEXIST)
            return negative_errno();
        *end = next;
    }
    return 0;
}

/* Not nftw: its FTW_MOUNT also passes over files, which on an overlay may name another device. */
void file_remove_tree(const char *path)
{
    char *const tops[] = { (char *)path, NULL };
    FTS *walk = fts_open(tops, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL);

    if (!walk)
        return;
    for (FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info != FTS_D)
            remove(entry->fts_accpath);
    fts_close(walk);
}

static int list_folder(DIR *folder, const char *prefix, struct strv *ret_names)
{
    struct strv names = { 0 };
    int r = 0;

    for (const struct dirent *entry; r == 0 && (entry = readdir(folder));)
        if (startswith(entry->d_name, prefix) && (*prefix || entry->d_name[0] != '.'))
            r = strv_add(&names, entry->d_name);
    closedir(folder);

    if (r < 0) {
        strv_clear(&names);
        return r;
    }
    strv_sort_numbered(&names);
    *ret_names = names;
    return 0;
}

int file_list_fd(int fd, const char *prefix, struct strv *ret_names)
{
    DIR *folder = fdopendir(fd);

    if (!folder) {
        int r = negative_errno();
        close(fd);
        return r;
    }
    return list_folder(folder, prefix, ret_names);
}

int file_list(const char *path, const char *prefix, struct strv *ret_names)
{
    DIR *folder = opendir(path);

    return folder ? list_folder(folder, prefix, ret_names) : negative_errno();
}
