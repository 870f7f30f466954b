#include "host/firmware.h"

#include "util/text.h"

static bool has_firmware(struct root *root, const char *tree, const char *paths)
{
    static const char *const endings[] = { "", ".zst", ".xz" };
    char *cursor = TEXT("%s", paths);

    for (const char *path; (path = text_next_word(&cursor));)
        FOREACH (ending, endings)
            if (root_exists(root, TEXT("%s/%s%s", tree, path, *ending)))
                return true;
    return false;
}

bool firmware_is_absent(struct root *root, const char *paths)
{
    char own[TEXT_SIZE] = "", release[128] = "";
    bool has_tree = false;

    ROOT_READ_LINE(root, "/sys/module/firmware_class/parameters/path", own);
    ROOT_READ_LINE(root, "/proc/sys/kernel/osrelease", release);

    const char *const trees[] = { "/lib/firmware", "/usr/lib/firmware", own };
    FOREACH (tree, trees) {
        const char *const places[] = { *tree, TEXT("%s/updates", *tree),
                                       TEXT("%s/%s", *tree, release),
                                       TEXT("%s/updates/%s", *tree, release) };

        if (**tree != '/' || !root_exists(root, *tree))
            continue;
        has_tree = true;
        FOREACH (place, places)
            if (has_firmware(root, *place, paths))
                return false;
    }
    return has_tree;
}
