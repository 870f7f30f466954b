/* Whether the CDI specs that container runtimes read still describe this machine. */
#include "cli/diagnose/doctor.h"
#include "cli/fleet/cdi.h"
#include "util/file.h"

enum { LIMIT_SPEC = 16 * MIB };

#define RENEW_NVIDIA                                                                               \
    "Run: sudo systemctl restart nvidia-cdi-refresh, or: sudo nvidia-ctk cdi generate --output=%s"

/* The first wins where both name a device. */
static const char *const folders[] = { "/var/run/cdi", "/etc/cdi" };

/* NVIDIA's specs in one folder. */
struct nvidia_specs {
    char path[TEXT_SIZE]; /* of the last */
    struct strv words;
};

static void nvidia_specs_clear(struct nvidia_specs *specs)
{
    strv_clear(&specs->words);
}

/* YAML and JSON alike, as far as keys and paths go: "hostPath", ":", "/a" or "hostPath:", "/a". */
static int add_words(const char *text, struct strv *words)
{
    cleanup(freep) char *copy = strdup(text);

    if (!copy)
        return -ENOMEM;
    for (char *at = copy; *at; at++)
        if (strchr("\"',{}[]", *at) || (*at == ':' && at > copy && at[-1] == ' ') ||
            (*at == ':' && strchr(" \n", at[1])))
            *at = ' ';
    return strv_add_words(words, copy);
}

/* A library's whole version, as in libcuda.so.550.90.07. Its soname and WSL's are 1 and 1.1. */
static const char *driver_version_in(const char *path)
{
    const char *version = startswith(basename(path), "libcuda.so.");

    return version && strcspn(version, ".") >= 3 ? version : NULL;
}

static bool is_other_driver(json_object *profile, const char *path, struct error *why)
{
    const char *version = driver_version_in(path);

    DOC_FOREACH (device, profile_devices(profile)) {
        const char *running = doc_string(device, "driver_version");

        if (version && *running && doc_is(device, "driver", "nvidia") && !streq(version, running))
            return error_set(why, true, "it is for driver %s, and %s is running", version, running);
    }
    return false;
}

static bool lacks_a_card(json_object *profile, const struct strv *words, struct error *why)
{
    DOC_FOREACH (device, profile_devices(profile)) {
        const char *node = json_object_get_string(doc_at(doc_get(device, "nodes"), 0)) ?: "";

        /* With MIG on, only a card that has instances is listed. */
        if (accelerator_is_usable(device) && !doc_bool(device, "mig_enabled") &&
            text_is_numbered(node, "/dev/nvidia") && !strv_contains(words, node))
            return error_set(why, true, "it lacks %s (%s)", doc_string(device, "name"), node);
    }
    return false;
}

static bool is_stale(json_object *profile, const struct strv *words, struct error *why)
{
    const char *key = "", *gone = NULL;

    STRV_FOREACH (word, words) {
        if (*word == '/' && (streq(key, "hostPath") || streq(key, "path"))) {
            if (is_other_driver(profile, word, why))
                return true;
            if (!gone && access(word, F_OK) < 0 && errno == ENOENT)
                gone = word;
        }
        key = word;
    }
    if (gone)
        return error_set(why, true, "it names %s, which is gone", gone);
    return lacks_a_card(profile, words, why);
}

static void check_own(struct doctor *doctor, const char *path, json_object *spec, const char *class)
{
    cleanup(doc_freep) json_object *fresh = NULL;

    if (keep_error(&doctor->failure, cdi_make_spec(doctor->machine, class, &fresh)) < 0)
        return;
    if (json_object_equal(spec, fresh))
        FIND(doctor, RESULT_PASS, TEXT("%s is current.", path), NULL, path);
    else
        FIND(doctor, RESULT_WARN, TEXT("%s is stale: the devices have changed.", path),
             "Remove it, and run: sudo systemctl enable --now hwprobe-export@cdi", path);
}

static void read_spec(struct doctor *doctor, const char *path, struct nvidia_specs *nvidia)
{
    cleanup(strv_clear) struct strv words = { 0 };
    cleanup(doc_freep) json_object *spec = NULL;
    cleanup(freep) char *text = NULL;
    struct error error = { "" };

    int r = file_read_text(path, LIMIT_SPEC, &error, &text) ?: add_words(text, &words);
    if (r < 0) {
        FIND(doctor, RESULT_SKIP, error_text(&error, r), NULL, path);
    } else if (strv_contains(&words, "nvidia.com/gpu")) {
        TEXT_COPY(nvidia->path, path);
        keep_error(&doctor->failure, add_words(text, &nvidia->words));
    } else if (doc_parse(text, &error, &spec) == 0) {
        const char *class = startswith(doc_string(spec, "kind"), CDI_VENDOR "/");

        if (class)
            check_own(doctor, path, spec, class);
    }
}

static void read_folder(struct doctor *doctor, const char *folder, struct nvidia_specs *nvidia)
{
    cleanup(strv_clear) struct strv names = { 0 };

    if (file_list(folder, "", &names) < 0)
        return;
    STRV_FOREACH (name, &names)
        if (cdi_file_ending(name))
            read_spec(doctor, TEXT("%s/%s", folder, name), nvidia);
}

static void check_nvidia(struct doctor *doctor, const struct nvidia_specs *specs)
{
    struct error why;

    if (is_stale(doctor->machine, &specs->words, &why))
        FIND(doctor, RESULT_WARN, TEXT("%s is stale: %s.", specs->path, why.message),
             TEXT(RENEW_NVIDIA, specs->path), specs->path);
    else
        FIND(doctor, RESULT_PASS, TEXT("%s is current.", specs->path), NULL, specs->path);
}

void check_cdi(struct doctor *doctor)
{
    bool overruled = false;

    if (!doctor_has_profile(doctor))
        return;
    FOREACH (folder, folders) {
        cleanup(nvidia_specs_clear) struct nvidia_specs nvidia = { "" };

        read_folder(doctor, *folder, &nvidia);
        if (nvidia.words.count && !overruled)
            check_nvidia(doctor, &nvidia);
        overruled |= nvidia.words.count > 0;
    }
    FIND_IF_NONE(doctor, RESULT_SKIP, "There is no CDI spec from nvidia-ctk or from hwprobe.");
}
