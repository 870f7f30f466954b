#include "daemon/pipeline/runtime.h"

#include <fcntl.h>
#include <limits.h>

#include "daemon/log.h"
#include "model/env.h"
#include "model/profile.h"
#include "monitor/answers.h"
#include "runtimes/environment.h"
#include "runtimes/visible_names.h"
#include "util/file.h"
#include "util/text.h"

struct writing {
    const char *folder;
    bool complain;
    int result;
    char path[PATH_MAX];
};

static const char *path_of(struct writing *writing, const char *name)
{
    return TEXT_FORMAT(writing->path, "%s/%s", writing->folder, name);
}

/* One line says enough: the rest of the files fail for the same reason. */
static void note(struct writing *writing, int r)
{
    if (r < 0 && writing->complain && writing->result == 0)
        log_line(LOG_ERR, "Cannot write %s: %s", writing->path, strerror(-r));
    writing->result = writing->result ?: r;
}

static void replace(struct writing *writing, const char *name, char *text_to_free)
{
    cleanup(freep) char *text = text_to_free;

    note(writing, text ? file_replace(path_of(writing, name), text) : -ENOMEM);
}

/* A daemon that was killed in the middle of a write leaves its temporary file. */
static void remove_leftovers(struct writing *writing)
{
    cleanup(strv_clear) struct strv names = { 0 };

    file_list(writing->folder, ".", &names);
    STRV_FOREACH (name, &names) {
        const char *suffix = strrchr(name, '.');

        if (suffix != name && startswith(suffix, ".tmp") && strlen(suffix) == strlen(".tmpXXXXXX"))
            unlink(path_of(writing, name));
    }
}

/* A tag that stays is not touched, so that no path unit that watches it fires. */
static void write_tags(struct writing *writing, json_object *profile)
{
    cleanup(strv_clear) struct strv present = { 0 };

    note(writing, file_list(path_of(writing, "tags"), "", &present));
    STRV_FOREACH (tag, &present)
        if (!doc_lists(profile, "tags", tag) && unlink(path_of(writing, TEXT("tags/%s", tag))) < 0)
            note(writing, negative_errno());

    DOC_FOREACH (item, doc_get(profile, "tags")) {
        const char *tag = json_object_get_string(item);

        if (strv_contains(&present, tag))
            continue;

        cleanup(closep) int fd = open(path_of(writing, TEXT("tags/%s", tag)),
                                      O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
        if (fd < 0)
            note(writing, negative_errno());
    }
}

/* A loaded profile can hold any id. */
static bool has_file(json_object *device)
{
    const char *id = record_id(device);

    return accelerator_is_usable(device) && *id && *id != '.' && !strchr(id, '/') &&
           strlen(id) < NAME_MAX - 16;
}

static char *format_device(json_object *device, unsigned runtimes)
{
    cleanup(doc_freep) json_object *chosen = json_object_new_array();
    cleanup(strv_clear) struct strv variables = { 0 };

    int r = doc_append(chosen, json_object_get(device))
                ?: environment_for_one(device, &variables)
                ?: visible_names_hide_others(runtimes, chosen, &variables);
    return r < 0 ? NULL : env_format_variables(&variables);
}

static void write_device(struct writing *writing, json_object *device, char *text_to_free)
{
    const char *name = TEXT("devices/%s", record_id(device));
    cleanup(freep) char *old = NULL, *text = text_to_free;
    struct error unused;

    if (file_read_text(path_of(writing, name), LIMIT_FILE, &unused, &old) < 0 || !streq(old, text))
        replace(writing, name, steal(text));
}

static void write_devices(struct writing *writing, json_object *profile)
{
    cleanup(strv_clear) struct strv present = { 0 };
    json_object *devices = profile_devices(profile);
    unsigned runtimes = visible_names_runtimes(devices);

    note(writing, file_make_folders(path_of(writing, "devices")));
    note(writing, file_list(path_of(writing, "devices"), "", &present));
    STRV_FOREACH (id, &present)
        if (!has_file(profile_find_device(profile, id)) &&
            unlink(path_of(writing, TEXT("devices/%s", id))) < 0)
            note(writing, negative_errno());
    DOC_FOREACH (device, devices)
        if (has_file(device))
            write_device(writing, device, format_device(device, runtimes));
}

int runtime_write(const char *folder, json_object *profile, bool complain)
{
    struct writing writing = { folder, complain };

    note(&writing, file_make_folders(path_of(&writing, "tags")));
    remove_leftovers(&writing);
    /* Tags come last, because a unit that one starts may read the others at once. */
    replace(&writing, "profile.json", doc_format_pretty(profile));
    replace(&writing, "env", env_format(profile));
    write_devices(&writing, profile);
    write_tags(&writing, profile);
    return writing.result;
}

static bool is_there(const char *folder, const char *name)
{
    struct writing reading = { folder };

    return access(path_of(&reading, name), F_OK) == 0;
}

bool runtime_is_whole(const char *folder, json_object *profile)
{
    DOC_FOREACH (tag, doc_get(profile, "tags"))
        if (!is_there(folder, TEXT("tags/%s", json_object_get_string(tag))))
            return false;
    DOC_FOREACH (device, profile_devices(profile))
        if (has_file(device) && !is_there(folder, TEXT("devices/%s", record_id(device))))
            return false;
    return is_there(folder, "profile.json") && is_there(folder, "env");
}

void runtime_keep_answers(const char *folder, json_object *answers, json_object **written)
{
    /* Only a cache, and runtime_write() has said if the folder cannot be written. */
    struct writing writing = { folder, .complain = false };

    if (answers && (!json_object_equal(answers, *written) || !is_there(folder, ANSWERS_FILE)))
        replace(&writing, ANSWERS_FILE, doc_format_pretty(answers));
    doc_replace(written, answers);
}

json_object *runtime_read(const char *folder, const char *name)
{
    struct writing reading = { folder };

    return doc_load(path_of(&reading, name));
}
