#include "runtimes/vulkan.h"

#include "model/doc.h"

#define MANIFESTS "/vulkan/icd.d"

bool vulkan_parse_manifest(const char *text, char ret_library[TEXT_SIZE])
{
    cleanup(doc_freep) json_object *manifest = NULL;

    if (doc_parse(startswith(text, "\xef\xbb\xbf") ?: text, NULL, &manifest) < 0)
        return false;

    json_object *driver = doc_get(manifest, "ICD");
    text_copy(ret_library, TEXT_SIZE, doc_string(driver, "library_path"));
    return *ret_library && !doc_is(driver, "library_arch", "32");
}

static int add_driver(const struct libraries *libraries, const char *path, struct strv *drivers)
{
    cleanup(freep) char *text = NULL;
    const char *slash = strrchr(path, '/');
    char library[TEXT_SIZE];

    if (!endswith(path, ".json") || endswith(path, ".i686.json") ||
        root_read_text(libraries->root, path, &text) < 0 || !vulkan_parse_manifest(text, library))
        return 0;

    const char *name = strrchr(library, '/');
    bool beside = slash && name && *library != '/';
    if (!libraries_have(libraries,
                        beside ? TEXT("%.*s/%s", (int)(slash - path), path, library) : library))
        return 0;
    return strv_add(drivers, name ? name + 1 : library);
}

static int add_home(const struct libraries *libraries, const char *variable, const char *fallback,
                    struct strv *places)
{
    const char *folder = libraries_variable(libraries, variable);

    return folder ? paths_add(places, folder, MANIFESTS)
                  : paths_add(places, libraries_variable(libraries, "HOME"),
                              TEXT("/%s" MANIFESTS, fallback));
}

/* Folders and files, from the Vulkan loader's LoaderDriverInterface.md. The last is NixOS's. */
static int find_places(const struct libraries *libraries, struct strv *places)
{
    const char *only = libraries_variable(libraries, "VK_DRIVER_FILES")
                           ?: libraries_variable(libraries, "VK_ICD_FILENAMES");
    const char *config = libraries_variable(libraries, "XDG_CONFIG_DIRS") ?: "/etc/xdg";
    const char *data =
        libraries_variable(libraries, "XDG_DATA_DIRS") ?: "/usr/local/share:/usr/share";

    if (only)
        return paths_add(places, only, "");

    int r = paths_add(places, libraries_variable(libraries, "VK_ADD_DRIVER_FILES"), "");
    r = r ?: add_home(libraries, "XDG_CONFIG_HOME", ".config", places);
    r = r ?: add_home(libraries, "XDG_DATA_HOME", ".local/share", places);
    r = r ?: paths_add(places, config, MANIFESTS);
    r = r ?: paths_add(places, data, MANIFESTS);
    return r ?: paths_add(places, "/etc:/run/opengl-driver/share", MANIFESTS);
}

int vulkan_find_drivers(const struct libraries *libraries, struct strv *drivers)
{
    cleanup(strv_clear) struct strv places = { 0 };

    if (!libraries_have(libraries, "libvulkan.so.1"))
        return 0;

    int r = find_places(libraries, &places);
    STRV_FOREACH (place, &places) {
        cleanup(strv_clear) struct strv names = root_list(libraries->root, place, "");

        keep_error(&r, add_driver(libraries, place, drivers));
        STRV_FOREACH (name, &names)
            keep_error(&r, add_driver(libraries, TEXT("%s/%s", place, name), drivers));
    }
    return r;
}
