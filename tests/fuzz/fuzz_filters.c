/* What keeps secrets out of a report, and identities out of a snapshot. */
#include <stdio.h>

#include "cli/diagnose/scrub.h"
#include "cli/snapshot/scrub.h"
#include "runtimes/vulkan.h"
#include "tests/fuzz/fuzz.h"

#define SECRET "q7zw9xk2vj"
#define UUID_END "9f3c71d2e4b8"
#define UUID "5d1e8a26-7b4f-4c09-a3e5-" UUID_END
#define MAC_END "e4:b8"
#define MAC "9f:3c:71:d2:" MAC_END

/* The input with `bait` in its middle. NULL if it gives the bait away by itself. */
static char *plant(const char *text, const char *bait)
{
    int half = (int)strlen(text) / 2;
    char *planted = NULL;

    if (strstr(text, SECRET) || strstr(text, UUID_END) || strstr(text, MAC_END))
        return NULL;
    require(asprintf(&planted, "%.*s%s%s", half, text, bait, text + half) > 0);
    return planted;
}

FUZZ(report)
{
    static const char *const baits[] = {
        " https://me:" SECRET "@example.org/ ",
        " https://example.org/?key=" SECRET " ",
        " /home/" SECRET "/ ",
        " Serial Number: " SECRET " ",
        " GPU-" UUID " ",
        ("token-" SECRET),
    };
    cleanup(freep) char *planted = plant(text, baits[size % ELEMENTS(baits)]);
    cleanup(doc_freep) json_object *doc = json_object_new_object(), *clean = NULL;

    if (!planted)
        return;
    setenv("HF_TOKEN", "token-" SECRET, true);
    require(doc_set_string(doc, "problem", planted) == 0 && (clean = scrub(doc)));
    require(is_all_harmless(clean));
    require(!strstr(doc_format(clean), SECRET) && !strstr(doc_format(clean), UUID_END));
}

/* As `record` has it: arguments are parted by spaces, and the spaces within one are tabs. */
FUZZ(command_line)
{
    static const char *const baits[] = {
        " --api-key " SECRET " ",          " --password=two\t" SECRET " ",
        " HF_TOKEN=" SECRET " ",           " Authorization:\tBearer\t" SECRET " ",
        " {\"secret\":\t\"" SECRET "\"} ",
    };
    cleanup(doc_freep) json_object *lines = json_object_new_array(), *clean = NULL;

    FOREACH (bait, baits) {
        cleanup(freep) char *planted = plant(text, *bait);

        require(doc_append(lines, json_object_new_string(planted ?: "")) == 0);
    }
    require((clean = scrub(lines)) && is_all_harmless(clean));
    require(!strstr(doc_format(clean), SECRET));
}

static void check_file(const char *text, const char *path, const char *bait)
{
    cleanup(freep) char *planted = plant(text, bait);

    if (!planted)
        return;

    /* No more room than scrub_file asks for, so that ASan sees it take more. */
    size_t size = strlen(planted);
    cleanup(freep) char *data = malloc(size + 2);
    require(data);
    require(scrub_file(path, memcpy(data, planted, size + 1), size) == strlen(data));
    require(!strstr(data, SECRET) && !strstr(data, UUID_END) && !strstr(data, MAC_END));
}

FUZZ(snapshot)
{
    cleanup(strv_clear) struct strv uuids = { 0 };
    cleanup(freep) char *path = plant(text, "/" UUID "/");

    check_file(text, "/proc/cmdline", " root=" SECRET " ");
    check_file(text, "/proc/cpuinfo", "\nSerial\t: " SECRET "\n");
    check_file(text, "/proc/version", " (" SECRET "@host) ");
    check_file(text, "/proc/driver/nvidia/gpus/0/information", "\nGPU UUID: " SECRET "\n");
    check_file(text, "/sys/class/kfd/kfd/1/properties", "\nunique_id " SECRET "\n");
    check_file(text, "/sys/a/uevent", "\nSERIAL=" SECRET "\n");
    check_file(text, "/sys/a/name", " " UUID " " MAC " ");
    if (path) {
        size_t length = strlen(path);

        require(scrub_path(path, &uuids) == 0);
        require(strlen(path) == length && !strstr(path, UUID_END));
    }
}

/* A Vulkan manifest is outside text too, and its library's name is looked up and compared. */
FUZZ(manifest)
{
    char library[TEXT_SIZE];

    if (vulkan_parse_manifest(text, library))
        require(*library && is_harmless(library));
}
