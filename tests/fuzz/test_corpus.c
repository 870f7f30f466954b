/* Replays the seeds and past findings of the fuzz targets, which needs no clang. */
#include <fcntl.h>
#include <stdio.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/harness.h"
#include "util/file.h"

static const char *corpus(void)
{
    return format("%s/tests/fuzz/corpus", getenv("SOURCE"));
}

/* Each number in turn becomes each edge case, except in the paths of a tree. */
static void replay_with_edges(const struct target *target, const char *text)
{
    static const char digits[] = "0123456789";

    for (const char *start = text, *end; (start = strpbrk(start, digits)); start = end) {
        const char *newline = memrchr(text, '\n', (size_t)(start - text));

        end = start + strspn(start, digits);
        if (newline && newline[1] == '@')
            continue;
        FOREACH (edge, edge_numbers) {
            const char *changed = format("%.*s%s%s", (int)(start - text), text, *edge, end);

            /* Kept with the test's folder if this is the one that fails. */
            put("input", changed);
            target_run(target, changed, strlen(changed));
        }
    }
}

static void replay(const struct target *target, const char *name)
{
    cleanup(closep) int fd =
        open(format("%s/%s/%s", corpus(), target->name, name), O_RDONLY | O_CLOEXEC);
    cleanup(freep) char *data = NULL;
    size_t size = 0;

    ck_assert_int_eq(file_read_fd(fd, LIMIT_FILE, &data, &size), 0);
    fprintf(stderr, "%s/%s\n", target->name, name);
    target_run(target, data, size);
    replay_with_edges(target, data);
}

TEST(every_property_holds_for_every_seed)
{
    cleanup(strv_clear) struct strv folders = { 0 };

    /* The targets write whole trees, which is quickest in memory. */
    if (access("/dev/shm", W_OK) == 0)
        setenv("TMPDIR", "/dev/shm", true);
    ck_assert_int_eq(file_list(corpus(), "", &folders), 0);
    for (const struct target *target = targets; target; target = target->next) {
        cleanup(strv_clear) struct strv names = { 0 };

        file_list(format("%s/%s", corpus(), target->name), "", &names);
        ck_assert_msg(names.count > 0, "%s has no seeds", target->name);
        STRV_FOREACH (name, &names)
            replay(target, name);
        strv_remove(&folders, target->name);
    }
    ck_assert_msg(folders.count == 0, "no target reads %s", folders.items[0]);
}
