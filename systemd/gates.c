/*
 * Keeps a unit active for each file in /run/hwprobe/tags, devices and working.
 *
 * Starting a unit that is active already starts everything that it wants once more. A path unit
 * does just that at each daemon-reload. This program compares the files with the manager's own
 * state and acts only on a difference, so it remembers nothing and can be restarted at any time.
 */
#include <libgen.h>
#include <poll.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <systemd/sd-daemon.h>

#include "systemd/manager.h"
#include "util/file.h"
#include "util/text.h"

/* For each usable device, a file that begins with when its facts or health last changed. */
#define CHANGES_FOLDER "/run/hwprobe/changed"

enum { EXIT_MISUSE = 2, RETRY_MSEC = 1000 };

static const struct gate_template {
    const char *folder;
    const char *template;
    bool is_for_devices;
} families[] = {
    { "/run/hwprobe/tags", "hwprobe-gate" },
    { "/run/hwprobe/devices", "hwprobe-device", true },
    { "/run/hwprobe/working", "hwprobe-working", true },
};

static int list_due(const struct gate_template *family, struct strv *units)
{
    cleanup(strv_clear) struct strv names = { 0 };

    int r = file_list(family->folder, "", &names);
    if (r == -ENOENT)
        return 0;
    STRV_FOREACH (name, &names)
        if (name[0] != '.')
            keep_error(&r, strv_add(units, TEXT("%s@%s.service", family->template, name)));
    return r;
}

static int retry_skipped(sd_bus *bus, const char *gate)
{
    const char *id = strchr(gate, '@') + 1;
    const char *path = TEXT(CHANGES_FOLDER "/%.*s", (int)(strrchr(id, '.') - id), id);
    cleanup(freep) char *text = NULL;

    if (file_read_text(path, LIMIT_FILE, NULL, &text) < 0)
        return 0;
    return manager_start_skipped(bus, gate, strtoull(text, NULL, 10));
}

/* These two return 1 if there is reason to look again soon. */
static int align_family(sd_bus *bus, const struct gate_template *family)
{
    cleanup(strv_clear) struct strv due = { 0 }, up = { 0 };

    int r =
        list_due(family, &due) ?: manager_list_up(bus, TEXT("%s@*.service", family->template), &up);
    STRV_FOREACH (unit, &up)
        if (!strv_contains(&due, unit))
            r = r ?: manager_stop(bus, unit);
    STRV_FOREACH (unit, &due)
        if (!strv_contains(&up, unit))
            r = r ?: manager_start(bus, unit);
    STRV_FOREACH (unit, &due)
        if (r >= 0 && family->is_for_devices && strv_contains(&up, unit))
            r = retry_skipped(bus, unit) ?: r;
    return r;
}

/* Connects each time, because the manager sends all its signals to whoever stays. */
static int align(const char *runtime_folder)
{
    cleanup(sd_bus_close_unrefp) sd_bus *bus = NULL;

    int r = manager_connect(runtime_folder, &bus);
    if (r < 0)
        return r;
    FOREACH (family, families) {
        int result = align_family(bus, family);

        r = r < 0 ? r : result ?: r;
    }
    return r;
}

/* Watches the folder or, until there is one, the nearest above it. */
static int watch_folder(int inotify, const char *folder)
{
    const uint32_t events = IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF | IN_MASK_ADD;
    char *path = TEXT("%s", folder), *missing = TEXT("%s", folder);

    while (inotify_add_watch(inotify, path, events) < 0) {
        if (errno != ENOENT)
            return negative_errno();
        text_copy(missing, TEXT_SIZE, path);
        path = dirname(path);
    }
    /* It may have been made just before its parent was watched. */
    return !streq(path, missing) && access(missing, F_OK) == 0 ? -EAGAIN : 0;
}

static int watch_folders(int inotify, const char *runtime_folder)
{
    int r = 0;

    /* A gate touches this as it closes, for it may have been stopped while its file is there. */
    if (inotify_add_watch(inotify, TEXT("%s/hwprobe-gates", runtime_folder), IN_ATTRIB) < 0)
        r = negative_errno();
    FOREACH (family, families)
        keep_error(&r, watch_folder(inotify, family->folder));
    return keep_error(&r, watch_folder(inotify, CHANGES_FOLDER));
}

static _Noreturn void follow(const char *runtime_folder)
{
    for (int last = 0;;) {
        /* The watches come first, so that no change is missed. */
        cleanup(closep) int inotify = inotify_init1(IN_CLOEXEC);
        bool watched = inotify >= 0 && watch_folders(inotify, runtime_folder) == 0;

        int r = align(runtime_folder);
        if (r < 0 && r != last)
            fprintf(stderr,
                    "hwprobe-gates: cannot have systemd start or stop the gates, will retry: %s\n",
                    strerror(-r));
        last = r;
        sd_notify(true, "READY=1");

        /* A machine that has run out of inotify watches still has its hardware. */
        poll(&(struct pollfd){ inotify, POLLIN }, 1, watched && r == 0 ? -1 : RETRY_MSEC);
    }
}

/* For units that were enabled while their gate was open. */
static int catch_up(const char *runtime_folder, char *const *patterns)
{
    cleanup(sd_bus_close_unrefp) sd_bus *bus = NULL;

    int r = manager_connect(runtime_folder, &bus);
    for (; r == 0 && *patterns; patterns++) {
        cleanup(strv_clear) struct strv open = { 0 };

        r = manager_list_up(bus, *patterns, &open);
        STRV_FOREACH (gate, &open)
            r = r ?: manager_start_newly_wanted(bus, gate);
    }
    if (r < 0)
        fprintf(stderr, "hwprobe-gates: cannot reach systemd through %s/systemd/private: %s\n",
                runtime_folder, strerror(-r));
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 3 && streq(argv[1], "follow"))
        follow(argv[2]);
    if (argc > 3 && streq(argv[1], "catch-up"))
        return catch_up(argv[2], argv + 3);
    fputs("Usage: hwprobe-gates follow DIR | catch-up DIR GATE... See hwprobe-gate(8).\n", stderr);
    return EXIT_MISUSE;
}
