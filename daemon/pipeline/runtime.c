#include "daemon/pipeline/runtime.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "daemon/log.h"
#include "model/env.h"
#include "model/health.h"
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

static bool is_working(json_object *device)
{
    return has_file(device) && health_of(device) != HEALTH_FAILED;
}

/* With `is_dated`, the text follows a line that says when it last changed. */
static void update(struct writing *writing, const char *name, bool is_dated, const char *text)
{
    cleanup(freep) char *old = NULL;
    char *new = NULL;

    if (file_read_text(path_of(writing, name), LIMIT_FILE, NULL, &old) == 0 &&
        streq(is_dated ? strchr(old, '{') : old, text))
        return;
    if (text &&
        asprintf(&new, "%s%s", is_dated ? TEXT("%" PRIu64 "\n", now_usec(CLOCK_MONOTONIC)) : "",
                 text) < 0)
        new = NULL;
    replace(writing, name, new);
}

static void write_device(struct writing *writing, json_object *device, unsigned runtimes)
{
    cleanup(freep) char *variables = format_device(device, runtimes);
    cleanup(doc_freep) json_object *facts = doc_copy(device);
    const char *id = record_id(device);

    /* hwprobe-gates tries skipped units again when these change, which has to be seldom. */
    if (facts) {
        json_object_object_del(facts, "asleep");
        json_object_object_del(facts, "findings");
    }
    update(writing, TEXT("changed/%s", id), true, facts ? doc_format(facts) : NULL);
    update(writing, TEXT("devices/%s", id), false, variables);
    if (is_working(device))
        update(writing, TEXT("working/%s", id), false, variables);
}

static const struct {
    const char *name;
    bool (*holds)(json_object *device);
} device_folders[] = { { "working", is_working },
                       { "devices", has_file },
                       { "changed", has_file } };

static void write_devices(struct writing *writing, json_object *profile)
{
    json_object *devices = profile_devices(profile);
    unsigned runtimes = visible_names_runtimes(devices);

    FOREACH (folder, device_folders) {
        cleanup(strv_clear) struct strv present = { 0 };

        note(writing, file_make_folders(path_of(writing, folder->name)));
        note(writing, file_list(path_of(writing, folder->name), "", &present));
        STRV_FOREACH (id, &present)
            if (!folder->holds(profile_find_device(profile, id)) &&
                unlink(path_of(writing, TEXT("%s/%s", folder->name, id))) < 0)
                note(writing, negative_errno());
    }
    DOC_FOREACH (device, devices)
        if (has_file(device))
            write_device(writing, device, runtimes);
}

int runtime_write(const char *folder, json_object *profile, bool complain)
{
    struct writing writing = { folder, complain };

    note(&writing, file_make_folders(path_of(&writing, "tags")));
    file_remove_leftovers(folder, "*");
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
        FOREACH (list, device_folders)
            if (list->holds(device) &&
                !is_there(folder, TEXT("%s/%s", list->name, record_id(device))))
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
