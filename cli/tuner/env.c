/* tuner env: chooses the rule file once, in the launcher, because ranks that disagree deadlock. */
#include <limits.h>
#include <sys/stat.h>

#include "cli/tuner/tuner.h"
#include "model/classify.h"

#define DEFAULT_FOLDER SYSCONF_DIR "/hwprobe/tuner"
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@"

/* NCCL first tries the value as it is. The short name would be librccl-... to ROCm 6.3. */
#define PLUGIN "libnccl-tuner-hwprobe.so"

/* A profile that vLLM-Omni saved has no target, only the capability. */
static const char *find_target(json_object *profile, char buffer[TEXT_SIZE])
{
    const char *target = doc_string(classify_main_device(profile), "target");
    json_object *capability = doc_get(profile, "gpu_capability");

    if (*target || doc_length(capability) != 2 ||
        !startswith(doc_string(profile, "accelerator"), "cuda"))
        return strchr(target, '/') ? "" : target;
    return text_format(buffer, TEXT_SIZE, "sm_%d%d", json_object_get_int(doc_at(capability, 0)),
                       json_object_get_int(doc_at(capability, 1)));
}

/* Absolute, since ranks start elsewhere. Links stay, since they may lead elsewhere on other nodes.
 */
static char *join_path(const char *folder, const char *name)
{
    cleanup(freep) char *here = *folder == '/' ? strdup("") : get_current_dir_name();
    char *path;

    if (!here || asprintf(&path, "%s%s%s%s%s.conf", here, *here && !endswith(here, "/") ? "/" : "",
                          folder, endswith(folder, "/") ? "" : "/", name) < 0)
        return NULL;
    return path;
}

static int choose_file(json_object *profile, const char *folder, struct error *error,
                       char **ret_path)
{
    char target[TEXT_SIZE], tried[TEXT_SIZE] = "";
    const char *names[] = { find_target(profile, target), doc_string(profile, "hardware_class"),
                            "default" };
    struct stat status;

    if (stat(folder, &status) < 0)
        return error_set(error, negative_errno(), "cannot look for rule files in %s: %m", folder);
    if (!S_ISDIR(status.st_mode))
        return error_set(error, -ENOTDIR, "%s: not a folder of rule files", folder);

    FOREACH (name, names) {
        if (!**name)
            continue;

        cleanup(freep) char *path = join_path(folder, *name);
        if (!path)
            return negative_errno();
        /* A broken link or an unreadable file is an error, not a reason to use other rules. */
        if (lstat(path, &status) == 0 || errno != ENOENT) {
            *ret_path = steal(path);
            return 0;
        }
        text_append(tried, sizeof tried, streq(*name, "default") ? " or " : ", ",
                    TEXT("%s.conf", *name));
    }
    return error_set(error, -ENOENT, "%s has no %s", folder, tried);
}

static bool is_printable(const char *path)
{
    char repaired[PATH_MAX];

    TEXT_COPY(repaired, path);
    return streq(repaired, path);
}

static void print_for_shell(const char *name, const char *value)
{
    const char *quote = value[strspn(value, PLAIN_CHARACTERS)] ? "'" : "";

    printf("%s=%s", name, quote);
    for (; *value; value++)
        if (*value == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*value);
    puts(quote);
}

static int print_variables(struct cli *cli, const char *path, const char *digest)
{
    cleanup(doc_freep) json_object *doc = json_object_new_object();
    const struct {
        const char *name, *value;
    } variables[] = {
        { "NCCL_TUNER_PLUGIN", PLUGIN },
        { TUNER_FILE_VARIABLE, path },
        { TUNER_DIGEST_VARIABLE, digest },
    };
    int r = 0;

    FOREACH (variable, variables)
        if (cli->json)
            keep_error(&r, doc_set_string(doc, variable->name, variable->value));
        else
            print_for_shell(variable->name, variable->value);
    return cli->json ? cli_print_json(cli, r < 0 ? NULL : doc) : EXIT_SUCCESS;
}

int tuner_env(struct cli *cli, char **arguments, size_t count)
{
    cleanup(doc_freep) json_object *profile = NULL;
    cleanup(rules_clear) struct rules rules = { 0 };
    cleanup(freep) char *path = NULL;
    char digest[SHA256_TEXT_SIZE];

    /* The machine's profile and not the caller's: a launcher need not be able to open a GPU. */
    int r = cli_get_profile(cli, &profile);
    if (r >= 0)
        r = choose_file(profile, count ? arguments[0] : DEFAULT_FOLDER, &cli->error, &path);
    if (r >= 0)
        r = tuner_load(cli, path, &rules, digest);
    if (r < 0)
        return cli_error(cli, r);

    if (!is_printable(path))
        return cli_fail(cli, "%s: the path holds control characters or is not UTF-8", path);
    return print_variables(cli, path, digest);
}
