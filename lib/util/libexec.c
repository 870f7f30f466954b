#include "util/libexec.h"

#include <dlfcn.h>
#include <limits.h>
#include <sys/auxv.h>

#include "util/text.h"

static char *if_program(const char *folder, const char *rest, const char *name)
{
    char path[PATH_MAX];

    return access(TEXT_FORMAT(path, "%s%s/%s", folder, rest, name), X_OK) == 0 ? strdup(path)
                                                                               : NULL;
}

/* Beside the program or library that this code is in, or in its prefix, if that has moved. */
static char *find_nearby(const char *name)
{
    static const char landmark;
    char folder[PATH_MAX];
    Dl_info ours, program;

    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    bool is_library = dladdr(&landmark, &ours) && dladdr((void *)getauxval(AT_PHDR), &program) &&
                      ours.dli_fbase != program.dli_fbase;
    if (!realpath(is_library ? ours.dli_fname : "/proc/self/exe", folder))
        return NULL;
    *strrchr(folder, '/') = '\0';

    char *beside = if_program(folder, "", name);
    if (beside || !endswith(folder, "/" LIB_IN_PREFIX))
        return beside;
    folder[strlen(folder) - strlen(LIB_IN_PREFIX)] = '\0';
    return if_program(folder, LIBEXEC_IN_PREFIX, name);
}

char *libexec_find(const char *name)
{
    const char *folder = secure_getenv("HWPROBE_LIBEXEC_DIR");
    char path[PATH_MAX];

    return (folder ? NULL : find_nearby(name))
               ?: strdup(TEXT_FORMAT(path, "%s/%s", folder ?: LIBEXEC_DIR, name));
}
