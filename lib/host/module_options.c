#include "host/module_options.h"

#include <fnmatch.h>

/* A file hides those of the same name in later folders. */
static const char *const folders[] = {
    "/etc/modprobe.d",     "/run/modprobe.d", "/usr/local/lib/modprobe.d",
    "/usr/lib/modprobe.d", "/lib/modprobe.d",
};

/* Whether a word of the command line, or a line of a file, is the setting that is sought. */
typedef bool matcher(char *text, const char *module);

static char *with_underscores(char *name)
{
    for (char *dash = name; (dash = strchr(dash, '-')); dash++)
        if (dash == name || dash[-1] != '0' || dash[1] != '9') /* but not in [0-9] */
            *dash = '_';
    return name;
}

bool module_names_match(const char *pattern, const char *name)
{
    return name && fnmatch(with_underscores(TEXT("%s", pattern)),
                           with_underscores(TEXT("%s", name)), 0) == 0;
}

/* Quotes mean nothing, and before the = sign a dash is an underscore. */
static char *as_the_kernel_reads(char *word)
{
    bool in_value = false;
    char *out = word;

    for (const char *in = word; *in; in++) {
        in_value |= *in == '=';
        if (*in != '"')
            *out++ = (char)(*in == '-' && !in_value ? '_' : *in);
    }
    *out = '\0';
    return word;
}

static bool find_parameter(struct root *root, matcher *matches, const char *module,
                           struct setting *ret_setting)
{
    cleanup(freep) char *line = NULL;

    root_read_text(root, "/proc/cmdline", &line);

    /* What follows -- is for init. */
    char *cursor = line;
    for (const char *word; line && (word = text_next_word(&cursor)) && !streq(word, "--");) {
        if (matches(as_the_kernel_reads(TEXT("%s", word)), module)) {
            ret_setting->file[0] = '\0';
            TEXT_COPY(ret_setting->text, word);
            return true;
        }
    }
    return false;
}

static bool find_in_file(struct root *root, const char *path, matcher *matches, const char *module,
                         struct setting *ret_setting)
{
    cleanup(freep) char *text = NULL;

    if (root_read_text(root, path, &text) < 0)
        return false;
    for (char *joint = text; (joint = strstr(joint, "\\\n"));)
        memset(joint, ' ', 2);

    char *cursor = text;
    for (char *line; (line = text_next_line(&cursor));) {
        if (matches(TEXT("%s", line), module)) {
            TEXT_COPY(ret_setting->file, path);
            TEXT_COPY(ret_setting->text, text_trim(line));
            return true;
        }
    }
    return false;
}

static bool find_line(struct root *root, matcher *matches, const char *module,
                      struct setting *ret_setting)
{
    cleanup(strv_clear) struct strv seen = { 0 };

    FOREACH (folder, folders) {
        cleanup(strv_clear) struct strv names = root_list(root, *folder, "");

        STRV_FOREACH (name, &names) {
            if (!endswith(name, ".conf") || strv_contains(&seen, name))
                continue;
            if (find_in_file(root, TEXT("%s/%s", *folder, name), matches, module, ret_setting))
                return true;
            strv_add(&seen, name);
        }
    }
    return false;
}

static bool is_word(char *word, const char *wanted)
{
    return streq(word, wanted);
}

bool options_has_parameter(struct root *root, const char *word)
{
    struct setting unused;

    return find_parameter(root, is_word, word, &unused);
}

static bool parameter_blocks(char *word, const char *module)
{
    const char *key = strsep(&word, "=");

    if (!text_has_word("modprobe.blacklist module_blacklist rd.driver.blacklist rd.blacklist "
                       "rdblacklist blacklist",
                       key))
        return false;
    for (const char *name; (name = strsep(&word, ","));)
        if (module_names_match(name, module))
            return true;
    return false;
}

static bool line_blocks(char *line, const char *module)
{
    const char *command = text_next_word(&line), *name = text_next_word(&line);
    const char *then = text_next_word(&line) ?: "";

    if (!name || !module_names_match(name, module))
        return false;
    return streq(command, "blacklist") ||
           (streq(command, "alias") && text_has_word("off null", then)) ||
           (streq(command, "install") && text_has_word("false true : exit", basename(then)) &&
            !strstr(line, "modprobe"));
}

bool options_find_block(struct root *root, const char *module, struct setting *ret_setting)
{
    return find_parameter(root, parameter_blocks, module, ret_setting) ||
           find_line(root, line_blocks, module, ret_setting);
}

/* For these two, what is sought is "MODULE.PATTERN". */
static bool parameter_sets(char *word, const char *sought)
{
    return fnmatch(sought, word, FNM_CASEFOLD) == 0;
}

static bool line_sets(char *line, const char *sought)
{
    const char *command = text_next_word(&line), *name = text_next_word(&line);

    for (const char *word; name && streq(command, "options") && (word = text_next_word(&line));)
        if (parameter_sets(as_the_kernel_reads(TEXT("%s.%s", name, word)), sought))
            return true;
    return false;
}

bool options_find_option(struct root *root, const char *module, const char *pattern,
                         struct setting *ret_setting)
{
    const char *sought = TEXT("%s.%s", module, pattern);

    return find_parameter(root, parameter_sets, sought, ret_setting) ||
           find_line(root, line_sets, sought, ret_setting);
}

bool options_find_no_modeset(struct root *root, const char *module, struct setting *ret_setting)
{
    /* The kernel takes it by its name, whatever value follows. */
    return find_parameter(root, parameter_sets, "nomodeset*", ret_setting) ||
           options_find_option(root, module, "modeset=0", ret_setting);
}
