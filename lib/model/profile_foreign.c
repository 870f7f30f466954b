#include "model/profile_foreign.h"

#include "model/keys.h"
#include "model/vocabulary.h"
#include "util/text.h"

/* Keys of ours that a package's manifest, a model's config or a log may have as well. */
#define COMMON_KEYS                                                                                \
    "schema_version source tags board chassis clusters health findings unchecked caches"

static const struct {
    const char *ours;
    const char *theirs;
} arches[] = {
    { "x86_64", "x86_64 x86-64 amd64 x64 intel64 em64t" },
    { "aarch64", "aarch64 arm64 arm64e arm64-v8a armv8" },
    { "i686", "i686 i586 i486 i386 386 x86 ia32" },
    { "arm", "arm armv6l armv7 armv7l armv8l armhf armel armeabi-v7a" },
    { "ppc64", "ppc64 ppc64le ppc64el powerpc64 powerpc64le" },
    { "riscv64", "riscv64 riscv64gc" },
    { "loongarch64", "loongarch64 loong64" },
    { "s390x", "s390x" },
};

const char *profile_arch_name(const char *name)
{
    const char *lower = text_lower(TEXT("%s", name));

    FOREACH (arch, arches)
        if (text_has_word(arch->theirs, lower))
            return arch->ours;
    return name;
}

static bool describes_a_machine(json_object *object, const char *key)
{
    /* A neural network has an "arch" too. */
    if (streq(key, "arch"))
        return text_has_word(ARCH_NAMES, profile_arch_name(doc_string(object, key)));
    return !text_has_word(COMMON_KEYS, key);
}

bool profile_is_foreign(json_object *object)
{
    int known = 0;

    for (const struct key *key = profile_keys; key->name; key++) {
        if (!json_object_object_get_ex(object, key->name, NULL))
            continue;
        if (describes_a_machine(object, key->name))
            return false;
        known++;
    }

    /* What `health --json` prints has these, and says nothing of the hardware. */
    return known < json_object_object_length(object) ||
           (doc_get(object, "findings") && doc_get(object, "unchecked"));
}
