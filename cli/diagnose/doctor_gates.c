/*
 * Gates that will never open. This reads the unit files, because systemd never loads a unit
 * that only a misspelt gate wants, and so cannot be asked about it.
 */
#include <limits.h>

#include "cli/diagnose/doctor.h"
#include "cli/phrases.h"
#include "model/tags.h"
#include "util/file.h"

#define GATE "hwprobe-gate@"
#define DEVICE "hwprobe-device@"
#define WORKING "hwprobe-working@"
#define GATES_SERVICE "hwprobe-gates.service"

struct search {
    struct strv seen; /* relative paths: the first of a name hides those in later folders */
    struct strv masked;
    json_object *uses;               /* for each tag, the first file that names it */
    bool uses_devices, uses_working; /* some unit is enabled for them */
    int failure;
};

static void find_in_text(struct search *search, const char *text, const char *path)
{
    for (const char *at = text; (at = strstr(at, GATE));) {
        at += strlen(GATE);

        int length = (int)strcspn(at, ". \t/\"'");
        const char *tag = TEXT("%.*s", length, at);
        /* Neither the template, nor a pattern, nor a name that systemd fills in. */
        if (length && !strpbrk(tag, "%*") && !doc_get(search->uses, tag))
            keep_error(&search->failure, doc_set_string(search->uses, tag, path));
    }
}

static bool is_mask(const char *path)
{
    cleanup(freep) char *target = realpath(path, NULL);

    return streq(target, "/dev/null");
}

static void find_in_file(struct search *search, const char *folder, const char *name)
{
    static const char *const suffixes[] = { ".service", ".target", ".socket", ".timer",
                                            ".path",    ".mount",  ".slice",  ".conf" };
    cleanup(freep) char *text = NULL;
    char path[PATH_MAX];
    struct error unused;

    if (strv_contains(&search->seen, name))
        return;
    keep_error(&search->failure, strv_add(&search->seen, name));
    TEXT_FORMAT(path, "%s/%s", folder, name);

    if (is_mask(path)) {
        keep_error(&search->failure, strv_add(&search->masked, name));
        return;
    }
    search->uses_devices |= startswith(name, DEVICE) && strstr(name, ".wants/");
    search->uses_working |= startswith(name, WORKING) && strstr(name, ".wants/");
    FOREACH (suffix, suffixes)
        if (endswith(name, *suffix) && !strstr(name, ".wants/") && !strstr(name, ".requires/"))
            file_read_text(path, LIMIT_FILE, &unused, &text);
    for (char *cursor = text, *line; (line = text_next_line(&cursor));) {
        line = text_trim(line);
        if (!strchr("#;", *line) && !startswith(line, "Description"))
            find_in_text(search, line, path);
    }
    find_in_text(search, name, path);
}

static void find_in_folder(struct search *search, const char *folder)
{
    cleanup(strv_clear) struct strv names = { 0 };
    char path[PATH_MAX];

    file_list(folder, "", &names);
    STRV_FOREACH (name, &names) {
        cleanup(strv_clear) struct strv inner = { 0 };

        /* Drop-ins, and the links that `systemctl enable` makes. */
        if (file_list(TEXT_FORMAT(path, "%s/%s", folder, name), "", &inner) < 0)
            find_in_file(search, folder, name);
        STRV_FOREACH (entry, &inner)
            find_in_file(search, folder, TEXT_FORMAT(path, "%s/%s", name, entry));
    }
}

static void judge_mask(struct doctor *doctor, const struct search *search, const char *unit)
{
    if (strv_contains(&search->masked, unit))
        FIND(doctor, RESULT_FAIL, TEXT("A gate is not armed, because %s is masked.", unit),
             TEXT("Run `systemctl unmask %s`.", unit), unit);
}

/* Where no systemd runs, as in an image being built, there is no answer and only masks count. */
static void judge_keeper(struct doctor *doctor, const struct search *search)
{
    cleanup(answer_clear) struct answer state = { 0 };

    judge_mask(doctor, search, GATES_SERVICE);
    outside_ask(ARGV("systemctl", "is-active", GATES_SERVICE), &state);
    if (!strv_contains(&search->masked, GATES_SERVICE) &&
        text_has_word("inactive failed activating deactivating", text_trim(state.text)))
        FIND(doctor, RESULT_FAIL,
             "The gates are not armed, because " GATES_SERVICE " is not running.",
             "Run `systemctl start " GATES_SERVICE "`.", GATES_SERVICE);
}

static void judge(struct doctor *doctor, const struct search *search, const struct strv *known)
{
    size_t earlier = doc_length(doctor->findings);
    json_object *uses = search->uses;

    if (!json_object_object_length(uses) && !search->uses_devices && !search->uses_working) {
        FIND(doctor, RESULT_SKIP, "No unit has a gate.");
        return;
    }
    judge_keeper(doctor, search);
    if (json_object_object_length(uses))
        judge_mask(doctor, search, GATE ".service");
    if (search->uses_devices)
        judge_mask(doctor, search, DEVICE ".service");
    if (search->uses_working)
        judge_mask(doctor, search, WORKING ".service");

    json_object_object_foreach (uses, tag, path)
        if (strv_contains(known, tag))
            judge_mask(doctor, search, TEXT(GATE "%s.service", tag));
        else
            FIND(doctor, RESULT_FAIL,
                 TEXT("%s gates on \"%s\", which is no tag, so that gate never opens.",
                      json_object_get_string(path), tag),
                 text_is_close(strv_nearest(known, tag), tag)
                     ? TEXT("Did you mean \"%s\"? Else define it under [Tags] in hwprobe.conf.",
                            strv_nearest(known, tag))
                     : "Define it under [Tags] in hwprobe.conf.",
                 tag);
    if (doc_length(doctor->findings) == earlier)
        FIND(doctor, RESULT_PASS,
             TEXT("Units gate on %s, and on no unknown one.",
                  PHRASE(phrase_count, json_object_object_length(uses), "known tag")));
}

void check_gates(struct doctor *doctor)
{
    cleanup(doc_freep) json_object *uses = json_object_new_object();
    cleanup(answer_clear) struct answer folders = { 0 };
    cleanup(strv_clear) struct strv known = { 0 };
    struct search search = { .uses = uses };

    if (!doctor_has_profile(doctor))
        return;
    if (!outside_ask(ARGV("systemd-analyze", "unit-paths"), &folders)) {
        FIND(doctor, RESULT_SKIP, TEXT("systemd-analyze unit-paths: %s.", folders.problem));
        return;
    }
    for (char *cursor = folders.text, *folder; (folder = text_next_line(&cursor));)
        find_in_folder(&search, folder);
    strv_clear(&search.seen);

    if (!uses || search.failure < 0 || tags_known(doctor->machine, &known) < 0)
        doctor->failure = -ENOMEM;
    else
        judge(doctor, &search, &known);
    strv_clear(&search.masked);
}
