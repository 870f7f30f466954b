#include "host/modules.h"

#include "host/module_options.h"

#define DKMS_FOLDER "/var/lib/dkms"
#define SECURE_BOOT_FILE "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define SIGNATURE "~Module signature appended~\n"

enum { LIMIT_INDEX = 32 * MIB, DEEPEST = 4 };

static bool is_named(const char *patterns, const char *path)
{
    const char *name = basename(path), *suffix = strstr(name, ".ko");
    char *cursor = suffix ? TEXT("%s", patterns) : NULL;

    for (const char *pattern; cursor && (pattern = text_next_word(&cursor));)
        if (*pattern == *name &&
            module_names_match(pattern, TEXT("%.*s", (int)(suffix - name), name)))
            return true;
    return false;
}

static bool find_in_index(struct root *root, const char *tree, const char *index,
                          const char *patterns, char ret_path[TEXT_SIZE])
{
    cleanup(freep) char *text = NULL;

    root_read(root, TEXT("%s/%s", tree, index), LIMIT_INDEX, &text, NULL);

    char *cursor = text;
    for (char *line; (line = text_next_line(&cursor));) {
        *strchrnul(line, ':') = '\0';
        if (is_named(patterns, line))
            return text_format(ret_path, TEXT_SIZE, "%s%s%s", *line == '/' ? "" : tree,
                               *line == '/' ? "" : "/", line);
    }
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static bool find_below(struct root *root, const char *folder, int depth, const char *patterns,
                       char ret_path[TEXT_SIZE])
{
    cleanup(strv_clear) struct strv names = root_list(root, folder, "");

    STRV_FOREACH (name, &names) {
        const char *path = TEXT("%s/%s", folder, name);

        if (is_named(patterns, name))
            return text_format(ret_path, TEXT_SIZE, "%s", path);
        /* These two lead into whole source trees. */
        if (depth > 1 && !strstr(name, ".ko") && !text_has_word("source build", name) &&
            find_below(root, path, depth - 1, patterns, ret_path))
            return true;
    }
    return false;
}

static bool find_in_tree(struct root *root, const char *tree, const char *patterns,
                         char ret_path[TEXT_SIZE])
{
    static const char *const added[] = { "updates", "extra", "extramodules", "weak-updates" };

    /* First, since they take precedence, and depmod may not have run since they were added. */
    FOREACH (folder, added)
        if (find_below(root, TEXT("%s/%s", tree, *folder), DEEPEST, patterns, ret_path))
            return true;
    return find_in_index(root, tree, "modules.dep", patterns, ret_path) ||
           find_in_index(root, tree, "modules.builtin", patterns, ret_path);
}

/* Lines such as BUILT_MODULE_NAME[0]="apex" tell of a package whose builds have all failed. */
static bool recipe_builds(struct root *root, const char *folder, const char *patterns)
{
    cleanup(strv_clear) struct strv versions = root_list(root, folder, "");

    STRV_FOREACH (version, &versions) {
        cleanup(freep) char *text = NULL;

        root_read_text(root, TEXT("%s/%s/source/dkms.conf", folder, version), &text);
        for (char *rest = text, *line; (line = text_next_line(&rest));) {
            const char *name =
                startswith(text_trim(line), "BUILT_MODULE_NAME") ? strchr(line, '=') : NULL;

            if (!name)
                continue;
            name += strspn(name, "=\"'");
            if (is_named(patterns, TEXT("%.*s.ko", (int)strcspn(name, "\"'"), name)))
                return true;
        }
    }
    return false;
}

static void find_builder(struct root *root, const char *patterns, struct module_files *files)
{
    cleanup(strv_clear) struct strv packages = root_list(root, DKMS_FOLDER, "");
    char path[TEXT_SIZE];

    STRV_FOREACH (package, &packages) {
        const char *folder = TEXT(DKMS_FOLDER "/%s", package);

        /* A build is in VERSION/KERNEL/ARCH/module. */
        if (is_named(patterns, TEXT("%s.ko", package)) ||
            find_below(root, folder, DEEPEST + 1, patterns, path) ||
            recipe_builds(root, folder, patterns))
            TEXT_COPY(files->dkms_package, package);
    }
    files->has_akmod = root_exists(
        root, TEXT("/usr/src/akmods/%.*s-kmod.latest", (int)strcspn(patterns, " "), patterns));
}

static const char *find_top(struct root *root)
{
    static const char *const
        tops[] = { "/lib/modules", "/run/booted-system/kernel-modules/lib/modules" /* NixOS */ };

    FOREACH (top, tops)
        if (root_exists(root, *top))
            return *top;
    return "/usr/lib/modules";
}

/* Ubuntu puts its builds in kernel/PACKAGE, and makers' installers put theirs in kernel/drivers. */
static void tell_origin(const char *path, bool is_out_of_tree, struct module_files *files)
{
    const char *mark = TEXT("/%s/kernel/", files->path[0] ? files->release : files->other_release);
    const char *inside = strstr(path, mark) ? strstr(path, mark) + strlen(mark) : NULL;

    files->is_out_of_tree = is_out_of_tree || !inside;
    if (is_out_of_tree && inside && !startswith(inside, "drivers/") && strchr(inside, '/'))
        TEXT_COPY(files->prebuilt, TEXT("%.*s", (int)strcspn(inside, "/"), inside));
}

void modules_find(struct root *root, const char *patterns, bool is_out_of_tree,
                  struct module_files *files)
{
    const char *top = find_top(root);
    cleanup(strv_clear) struct strv releases = root_list(root, top, "");
    char path[TEXT_SIZE] = "";

    *files = (struct module_files){ 0 };
    if (ROOT_READ_LINE(root, "/proc/sys/kernel/osrelease", files->release) < 0)
        return;
    files->has_tree = root_exists(root, TEXT("%s/%s/modules.dep", top, files->release));
    if (find_in_tree(root, TEXT("%s/%s", top, files->release), patterns, files->path))
        TEXT_COPY(path, files->path);
    /* The newest first. */
    for (size_t i = releases.count; !*path && i-- > 0;)
        if (!streq(releases.items[i], files->release) &&
            find_in_tree(root, TEXT("%s/%s", top, releases.items[i]), patterns, path))
            TEXT_COPY(files->other_release, releases.items[i]);

    if (*path)
        tell_origin(path, is_out_of_tree, files);
    if (!*path || files->is_out_of_tree)
        find_builder(root, patterns, files);
}

bool modules_is_loaded(struct root *root, const char *module)
{
    return root_exists(root, TEXT("/sys/module/%s", module)) ||
           root_exists(root, TEXT("/sys/bus/pci/drivers/%s", module));
}

/* Secure Boot by itself enforces nothing on a mainline kernel, so we ask the kernel first. */
static bool enforces_signatures(struct root *root)
{
    char lockdown[64], enforce[8];
    unsigned char variable[5];

    bool knows_lockdown = ROOT_READ_LINE(root, "/sys/kernel/security/lockdown", lockdown) == 0;
    if ((knows_lockdown && !strstr(lockdown, "[none]")) ||
        (ROOT_READ_LINE(root, "/sys/module/module/parameters/sig_enforce", enforce) == 0 &&
         streq(enforce, "Y")))
        return true;
    /* Four bytes of attributes come before the value. */
    return !knows_lockdown &&
           root_read_start(root, SECURE_BOOT_FILE, variable, sizeof variable) == sizeof variable &&
           variable[4] == 1;
}

const char *modules_own_key(struct root *root)
{
    static const char *const keys[] = { "/var/lib/shim-signed/mok/MOK.der",
                                        (DKMS_FOLDER "/mok.pub") };

    FOREACH (key, keys)
        if (root_exists(root, *key))
            return *key;
    /* Only root and akmods may look inside. */
    return root_exists(root, "/etc/pki/akmods/certs") ? "/etc/pki/akmods/certs/public_key.der"
                                                      : NULL;
}

bool modules_may_be_refused(struct root *root, const struct module_files *files)
{
    char end[sizeof SIGNATURE] = "";

    if (!files->path[0] || !files->is_out_of_tree || files->prebuilt[0] ||
        !enforces_signatures(root))
        return false;
    /* A key that this machine made for itself counts only once its owner has enrolled it. */
    if (modules_own_key(root))
        return true;
    return !endswith(files->path, ".ko") ||
           root_read_end(root, files->path, end, sizeof end - 1) < 0 || !streq(end, SIGNATURE);
}
