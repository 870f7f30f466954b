#include "device/dev_watch.h"

#include <fnmatch.h>
#include <limits.h>
#include <sys/inotify.h>

#include "device/drivers.h"

/* Of every node that bears on a scan, as "/dev/dri/renderD*". */
static struct strv list_patterns(void)
{
    struct strv patterns = { 0 };

    strv_add_words(&patterns, "/dev/dri/renderD* /dev/accel/accel* /dev/vfio/vfio");
    DRIVER_FOREACH (driver)
        strv_add_words(&patterns, TEXT("%s %s %s", driver->node ?: "", driver->shared_nodes ?: "",
                                       driver->other_nodes ?: ""));
    return patterns;
}

/* Most of these exist only once a device does, so they are tried again after every change. */
static void add_folders(const struct dev_watch *watch)
{
    cleanup(strv_clear) struct strv patterns = list_patterns(), folders = { 0 };
    char path[PATH_MAX];

    STRV_FOREACH (pattern, &patterns)
        for (const char *slash = pattern; (slash = strchr(slash + 1, '/'));)
            strv_add(&folders, TEXT("%.*s", (int)(slash - pattern), pattern));
    strv_sort_unique(&folders);
    STRV_FOREACH (folder, &folders)
        inotify_add_watch(watch->fd, TEXT_FORMAT(path, "%s%s", watch->root, folder), watch->events);
}

/* Whether it is the name of such a node, or of a folder on the way to one. */
static bool bears_on_scan(const struct strv *patterns, const char *name)
{
    STRV_FOREACH (pattern, patterns)
        for (char *rest = TEXT("%s", pattern), *part; (part = strsep(&rest, "/"));)
            if (fnmatch(part, name, 0) == 0)
                return true;
    return false;
}

int dev_watch_open(const char *root, bool permissions, struct dev_watch *watch)
{
    *watch = (struct dev_watch){
        .fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
        .root = root ?: "",
        .events = IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR | (permissions ? IN_ATTRIB : 0),
    };
    if (watch->fd < 0)
        return negative_errno();

    /* A snapshot may have no dev folder yet. */
    if (root)
        inotify_add_watch(watch->fd, root, watch->events);
    add_folders(watch);
    return 0;
}

bool dev_watch_read(const struct dev_watch *watch)
{
    _Alignas(struct inotify_event) char buffer[4096];
    cleanup(strv_clear) struct strv patterns = list_patterns();
    bool matters = false;

    for (ssize_t size; (size = read(watch->fd, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const void *)at;

            matters |= (event->mask & IN_Q_OVERFLOW) ||
                       (event->len && bears_on_scan(&patterns, event->name));
            at += sizeof *event + event->len;
        }
    }
    if (matters)
        add_folders(watch);
    return matters;
}
