#include "runtimes/libraries.h"

#define CONFIG_FOLDER "/etc/ld.so.conf.d"

/* The last is NixOS's. */
static const char usual_folders[] =
    "/usr/lib/x86_64-linux-gnu:/usr/lib/aarch64-linux-gnu:/usr/lib64:/usr/lib:/usr/local/lib:"
    "/run/opengl-driver/lib";

int paths_add(struct strv *list, const char *paths, const char *suffix)
{
    int r = 0;

    for (const char *end; paths && *paths; paths = end + (*end == ':')) {
        end = strchrnul(paths, ':');
        if (end > paths)
            keep_error(&r, strv_add(list, TEXT("%.*s%s", (int)(end - paths), paths, suffix)));
    }
    return r;
}

const char *libraries_variable(const struct libraries *libraries, const char *name)
{
    const char *value = libraries->for_caller ? secure_getenv(name) : NULL;

    return value && *value ? value : NULL;
}

/* Steam brings 32-bit drivers, which are of no use here. */
static bool is_32_bit(const char *folder)
{
    return strstr(folder, "/i386") || strstr(folder, "/i686") || strstr(folder, "/lib32");
}

static int add_configured(struct libraries *libraries, const char *path)
{
    cleanup(freep) char *text = NULL;
    int r = 0;

    root_read_text(libraries->root, path, &text);

    char *cursor = text;
    for (char *line; text && (line = text_next_line(&cursor));) {
        *strchrnul(line, '#') = '\0';
        line = text_trim(line);
        if (*line == '/' && !is_32_bit(line))
            keep_error(&r, strv_add(&libraries->folders, line));
    }
    return r;
}

int libraries_find_folders(struct libraries *libraries)
{
    cleanup(strv_clear) struct strv names = root_list(libraries->root, CONFIG_FOLDER, "");

    int r = paths_add(&libraries->folders, libraries_variable(libraries, "LD_LIBRARY_PATH"), "")
                ?: paths_add(&libraries->folders, usual_folders, "")
                ?: add_configured(libraries, "/etc/ld.so.conf");
    STRV_FOREACH (name, &names)
        if (r == 0 && endswith(name, ".conf"))
            r = add_configured(libraries, TEXT(CONFIG_FOLDER "/%s", name));
    return r;
}

void libraries_clear(struct libraries *libraries)
{
    strv_clear(&libraries->folders);
}

bool libraries_have(const struct libraries *libraries, const char *name)
{
    if (*name == '/')
        return !is_32_bit(name) && root_exists(libraries->root, name);
    STRV_FOREACH (folder, &libraries->folders)
        if (root_exists(libraries->root, TEXT("%s/%s", folder, name)))
            return true;
    return false;
}
