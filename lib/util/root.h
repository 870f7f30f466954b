/*
 * The one way probes read a machine: the live one, or a snapshot of one in a folder.
 *
 * Paths are absolute, as on the machine. In a snapshot, links resolve inside the folder and only
 * regular files are read. A missing file is -ENOENT, a malformed one -EINVAL, and an unreadable one
 * whatever the kernel said.
 */
#pragma once

#include "util/cpuset.h"
#include "util/error.h"
#include "util/strv.h"
#include "util/text.h"

struct root;

/* `folder` NULL or "/" is the live machine. Refuses a folder that is no snapshot. `error` may be
 * NULL. */
int root_open(const char *folder, struct error *error, struct root **ret_root);
void root_free(struct root *root);

static inline void root_freep(struct root **root)
{
    root_free(*root);
}

bool root_is_live(const struct root *root);

/* Told of each path that was found. `data` is what was read, or NULL if it was only looked at. */
typedef void root_observer(void *userdata, const char *path, const char *data, size_t size);
void root_observe(struct root *root, root_observer *observer, void *userdata);

/*
 * Probes treat every failed read as an unknown fact, but a broken limit or a lack of memory must
 * fail the whole probe. The root keeps the first such refusal until it is taken.
 */
void root_refuse(struct root *root, int code, const char *message);
int root_take_refusal(struct root *root, struct error *error);

/* The whole file with a NUL added, for the caller to free. `ret_size` may be NULL. */
int root_read(struct root *root, const char *path, size_t limit, char **ret_data, size_t *ret_size);
int root_read_text(struct root *root, const char *path, char **ret_text);

/* A descriptor that never blocks, for a file that grows. No observer is told, and it has no limit.
 */
int root_open_stream(struct root *root, const char *path);

/* At most `size` bytes from the start. Returns how many. */
int root_read_start(struct root *root, const char *path, void *buffer, size_t size);

/* The same from the end. A snapshot then holds only that much. */
int root_read_end(struct root *root, const char *path, void *buffer, size_t size);

/* The first line, trimmed and repaired. An empty one is -ENODATA. */
int root_read_line(struct root *root, const char *path, char *buffer, size_t size);
#define ROOT_READ_LINE(root, path, array) root_read_line(root, path, array, sizeof(array))

bool root_line_is(struct root *root, const char *path, const char *expected);
int root_read_int(struct root *root, const char *path, int64_t *ret_value);
int root_read_hex(struct root *root, const char *path, uint64_t *ret_value);
int root_read_cpu_list(struct root *root, const char *path, struct cpuset *ret_set);
int root_read_cpu_mask(struct root *root, const char *path, struct cpuset *ret_set);

/* Follows links, and opens nothing. */
bool root_exists(struct root *root, const char *path);

/* The same for a node in /dev. Only in a snapshot may it be anything but a character device. */
bool root_has_node(struct root *root, const char *path);

/* Where a link points, as written. -EINVAL if the path is there but is no link. */
int root_read_link(struct root *root, const char *path, char ret_target[TEXT_SIZE]);

/* The path with every link followed. */
int root_resolve(struct root *root, const char *path, char ret_path[TEXT_SIZE]);

/* A number that changes when the file or link is made anew; 0 if there is none. */
uint64_t root_identity(struct root *root, const char *path);

/* The names that start with `prefix`, in counting order. A missing folder has none. */
struct strv root_list(struct root *root, const char *folder, const char *prefix);

/* The same, for names that are `prefix` and a number. */
struct strv root_list_numbered(struct root *root, const char *folder, const char *prefix);
