/* Files that belong to users or to us. Probes read through root.h instead. */
#pragma once

#include "util/error.h"
#include "util/strv.h"

/* Reads to the end, adding a NUL. -EFBIG past `limit` bytes. `ret_size` may be NULL. */
int file_read_fd(int fd, size_t limit, char **ret_data, size_t *ret_size);
int file_read(const char *path, size_t limit, char **ret_data, size_t *ret_size);

/* Reads a file that a person may have saved (see text_decode). `error` names it, unless NULL. */
int file_read_text(const char *path, size_t limit, struct error *error, char **ret_text);

int file_write_fd(int fd, const void *data, size_t size);

/*
 * Replaces the file, mode 0644, so that readers see all of the old or all of the new. The
 * temporary file is `.NAME.tmpXXXXXX` beside it. On failure the old file stays.
 */
int file_replace(const char *path, const char *text);
/* Removes the temporary files that a killed writer has left. `name` may have wildcards. */
void file_remove_leftovers(const char *folder, const char *name);

/* Makes the folder and any missing parents, mode 0755. */
int file_make_folders(const char *path);

/* Removes as much of a folder of our own as it can. It enters no link and no other file system. */
void file_remove_tree(const char *path);

/* The names in an open folder that start with `prefix`, in counting order. Closes `fd`. */
int file_list_fd(int fd, const char *prefix, struct strv *ret_names);
int file_list(const char *path, const char *prefix, struct strv *ret_names);
