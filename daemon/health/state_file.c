#include "daemon/health/state_file.h"

#include <limits.h>
#include <stdio.h>

#include "daemon/log.h"
#include "health/store.h"
#include "util/file.h"

#define STATE_FILE "health.json"
#define HISTORY_FILE "history.jsonl"

enum { LIMIT_STATE = 16 * MIB };

static const char *path_of(const struct state_file *file, const char *name, char path[PATH_MAX])
{
    return text_format(path, PATH_MAX, "%s/%s", file->folder, name);
}

/* Under a name that no earlier one has. NULL if it could not be moved. */
static const char *set_aside(const struct state_file *file, const char *path, char aside[PATH_MAX])
{
    path_of(file, STATE_FILE ".bad", aside);
    for (int number = 2; access(aside, F_OK) == 0; number++)
        path_of(file, TEXT(STATE_FILE ".bad%d", number), aside);
    return rename(path, aside) == 0 ? basename(aside) : NULL;
}

void state_file_load(struct state_file *file, struct health_state *health)
{
    cleanup(freep) char *text = NULL;
    char path[PATH_MAX], aside[PATH_MAX];
    struct error error = { "" };

    health->remembers = file->folder;
    if (!file->folder)
        return;
    file_remove_leftovers(file->folder, STATE_FILE);

    int r = file_read_text(path_of(file, STATE_FILE, path), LIMIT_STATE, &error, &text);
    if (r == -ENOENT || r == -ENOTDIR)
        return;
    if (r == 0 && (r = store_parse(text, &error, health)) < 0)
        error_format(&error, "%s: %s", path, error_text(&error, r));
    if (r == 0) {
        file->saved = store_format(health);
        return;
    }

    const char *kept = set_aside(file, path, aside);

    health->was_lost = true;
    health->is_unsaved = file->is_in_the_way = !kept;
    log_line(LOG_WARNING,
             "Cannot load the saved devices and faults, so starting without them: %s.%s",
             error.message, kept ? TEXT(" The file is now %s.", kept) : "");
}

void state_file_save(struct state_file *file, struct health_state *health)
{
    if (!file->folder || file->is_in_the_way ||
        (!file->saved && !health->inventory.count && !health->machine.n_entries))
        return;

    cleanup(doc_freep) json_object *doc = store_format(health);
    if (doc && !file->failure && json_object_equal(doc, file->saved))
        return;

    cleanup(freep) char *text = doc ? doc_format_pretty(doc) : NULL;
    char path[PATH_MAX];

    path_of(file, STATE_FILE, path);
    int r = text ? file_make_folders(file->folder) ?: file_replace(path, text) : -ENOMEM;
    if (r == 0)
        doc_replace(&file->saved, steal(doc));
    else if (r != file->failure)
        log_line(LOG_WARNING, "Cannot write %s, so a restart would forget what is new: %s", path,
                 strerror(-r));
    file->failure = r;
    health->is_unsaved = r < 0;
}

void state_file_load_history(const struct state_file *file, struct history *history)
{
    cleanup(freep) char *text = NULL;
    struct error error = { "" };
    char path[PATH_MAX];

    if (!file->folder)
        return;
    file_remove_leftovers(file->folder, HISTORY_FILE);

    int r = file_read_text(path_of(file, HISTORY_FILE, path), LIMIT_FILE, &error, &text)
                ?: history_parse(history, text);
    if (r < 0 && r != -ENOENT && r != -ENOTDIR)
        log_line(LOG_WARNING, "Cannot load the history of faults, so starting a new one: %s",
                 error_text(&error, r));
}

void state_file_save_history(const struct state_file *file, const struct history *history)
{
    char path[PATH_MAX];

    if (!file->folder)
        return;

    cleanup(freep) char *text = history_format(history);
    path_of(file, HISTORY_FILE, path);

    int r = text ? file_make_folders(file->folder) ?: file_replace(path, text) : -ENOMEM;
    if (r < 0)
        log_line(LOG_WARNING, "Cannot write %s: %s", path, strerror(-r));
}

void state_file_clear(struct state_file *file)
{
    doc_replace(&file->saved, NULL);
}
