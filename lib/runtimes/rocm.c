#include "runtimes/rocm.h"

#include "runtimes/versions.h"

#define HIP_LIBRARY "libamdhip64.so."

/* From the end of "TensileLibrary_lazy_gfx1030.dat" or "Kernels.so-000-gfx90a-xnack-.hsaco". */
static void add_target(struct rocm *rocm, const char *name)
{
    const char *start = strstr(name, "gfx"), *generic = strstr(start, "-generic");
    size_t length = generic ? (size_t)(generic - start) + strlen("-generic")
                            : strlen("gfx") + strspn(start + strlen("gfx"), "0123456789abcdef");
    const char *target = TEXT("%.*s", (int)length, start);

    if (length > strlen("gfx") && !text_has_word(rocm->targets, target))
        text_append(rocm->targets, sizeof rocm->targets, " ", target);
}

/* The folder has thousands of files. These few name each target, in one release or another. */
static void read_targets(struct root *root, const char *folder, struct rocm *rocm)
{
    static const char *const prefixes[] = { "TensileLibrary_lazy_gfx", "TensileLibrary_gfx",
                                            "Kernels.so-000-gfx", "gfx" };

    FOREACH (prefix, prefixes) {
        cleanup(strv_clear) struct strv names = root_list(root, folder, *prefix);

        STRV_FOREACH (name, &names)
            add_target(rocm, name);
    }
}

static void set_version(struct rocm *rocm, const char *text, int most_parts)
{
    int length = 0;

    for (int parts = 1; text[length] && strchr("0123456789.", text[length]); length++)
        if (text[length] == '.' && ++parts > most_parts)
            break;
    if ((size_t)length > strlen(rocm->version))
        TEXT_FORMAT(rocm->version, "%.*s", length, text);
}

static struct rocm read_rocblas(struct root *root, const char *folder)
{
    cleanup(strv_clear) struct strv releases = root_list(root, TEXT("%s/rocblas", folder), "");
    struct rocm rocm = { 0 };

    /* Debian puts a folder for rocBLAS's own version in between. */
    STRV_FOREACH (name, &releases)
        read_targets(
            root, TEXT("%s/rocblas/%s%s", folder, name, streq(name, "library") ? "" : "/library"),
            &rocm);
    rocm.installed = rocm.targets[0];
    return rocm;
}

static struct rocm read_libraries(struct root *root, const char *folder)
{
    cleanup(strv_clear) struct strv hips = root_list(root, folder, HIP_LIBRARY);
    struct rocm rocm = read_rocblas(root, folder);

    /* HIP's major and minor are ROCm's; the third number is a build. */
    STRV_FOREACH (name, &hips)
        set_version(&rocm, name + strlen(HIP_LIBRARY), 2);
    rocm.installed |= hips.count > 0;
    return rocm;
}

struct rocm rocm_find_in(struct root *root, const char *prefix)
{
    struct rocm rocm = read_libraries(root, TEXT("%s/lib", prefix));
    char line[64];

    if (ROOT_READ_LINE(root, TEXT("%s/.info/version", prefix), line) == 0) {
        rocm.installed = true;
        rocm.version[0] = '\0';
        set_version(&rocm, line, 3);
    }
    return rocm;
}

/* Releases can stand side by side with no link to one of them. The newest counts. */
static struct rocm find_newest(struct root *root, const char *folder, const char *prefix)
{
    cleanup(strv_clear) struct strv names = root_list(root, folder, prefix);
    struct rocm rocm = { 0 };

    for (size_t i = names.count; i > 0 && !rocm.installed; i--)
        rocm = rocm_find_in(root, TEXT("%s/%s", folder, names.items[i - 1]));
    return rocm;
}

static struct rocm find(struct root *root,
                        struct rocm (*read_system)(struct root *root, const char *folder))
{
    static const char *const folders[] = { "/usr/lib/x86_64-linux-gnu",
                                           "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib" };
    struct rocm rocm = rocm_find_in(root, "/opt/rocm");

    if (!rocm.installed)
        rocm = find_newest(root, "/opt/rocm", "core-");
    if (!rocm.installed)
        rocm = find_newest(root, "/opt", "rocm-");
    FOREACH (folder, folders)
        if (!rocm.installed)
            rocm = read_system(root, *folder);
    return rocm;
}

struct rocm rocm_find(struct root *root)
{
    return find(root, read_libraries);
}

char *rocm_find_targets(struct root *root)
{
    return strdup(find(root, read_rocblas).targets);
}

static const struct rocm_kin *find_kin(const char *targets, const char *target)
{
    for (const struct rocm_kin *kin = rocm_kins; kin->targets; kin++)
        if (text_has_word(kin->targets, target) && text_has_word(targets, kin->sibling))
            return kin;
    return NULL;
}

enum rocm_fit rocm_fit(const char *targets, const char *target)
{
    if (!*targets || !*target)
        return ROCM_UNKNOWN;
    if (text_has_word(targets, target))
        return ROCM_NATIVE;

    const struct rocm_kin *kin = find_kin(targets, target);
    return !kin ? ROCM_LACKING : kin->override ? ROCM_OVERRIDE : ROCM_NATIVE;
}

const char *rocm_override(const char *targets, const char *target)
{
    return rocm_fit(targets, target) == ROCM_OVERRIDE ? find_kin(targets, target)->override : NULL;
}
