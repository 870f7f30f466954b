#include "host/host.h"

#include <strings.h>

#define DMI_FOLDER "/sys/class/dmi/id"

static const char *const tree_folders[] = { "/sys/firmware/devicetree/base", "/proc/device-tree" };

/* What firmware says when its maker left the field alone. */
static const char *const placeholders[] = {
    "To Be Filled By O.E.M.", "System manufacturer", "System Product Name",
    "Default string",         "Not Specified",       "None",
};

static int read_tree_string(struct root *root, const char *name, char *buffer, size_t size)
{
    FOREACH (folder, tree_folders)
        if (root_read_line(root, TEXT("%s/%s", *folder, name), buffer, size) == 0)
            return 0;
    return -ENOENT;
}

static bool read_dmi(struct root *root, const char *name, char *buffer, size_t size)
{
    if (root_read_line(root, TEXT(DMI_FOLDER "/%s", name), buffer, size) < 0)
        return false;
    FOREACH (placeholder, placeholders)
        if (strcasecmp(buffer, *placeholder) == 0)
            return false;
    return true;
}

static bool read_dmi_pair(struct root *root, const char *vendor_file, const char *name_file,
                          char *buffer, size_t size)
{
    char vendor[64], name[96];

    if (!read_dmi(root, name_file, name, sizeof name))
        return false;
    if (read_dmi(root, vendor_file, vendor, sizeof vendor) && !startswith(name, vendor))
        text_copy(buffer, size, TEXT("%s %s", vendor, name));
    else
        text_copy(buffer, size, name);
    return true;
}

void host_board(struct root *root, const char *fallback, char *buffer, size_t size)
{
    if (read_tree_string(root, "model", buffer, size) < 0 &&
        !read_dmi_pair(root, "sys_vendor", "product_name", buffer, size) &&
        !read_dmi_pair(root, "board_vendor", "board_name", buffer, size))
        text_copy(buffer, size, fallback);
}

struct strv host_compatible(struct root *root, const char *node)
{
    cleanup(freep) char *data = NULL;
    struct strv names = { 0 };
    size_t size = 0;

    FOREACH (folder, tree_folders)
        if (root_read(root, TEXT("%s/compatible", node ?: *folder), LIMIT_FILE, &data, &size) ==
                0 ||
            node)
            break;
    for (size_t at = 0; at < size; at += strlen(data + at) + 1)
        if (strv_add_words(&names, data + at) < 0)
            root_refuse(root, -ENOMEM, "out of memory");
    return names;
}

const char *host_os(struct root *root)
{
    char release[256];

    if (ROOT_READ_LINE(root, "/proc/sys/kernel/osrelease", release) < 0 &&
        ROOT_READ_LINE(root, "/proc/version", release) < 0)
        release[0] = '\0';
    /* What follows names the host that the kernel was built on. */
    *(strstr(release, " (") ?: strchr(release, '\0')) = '\0';
    if (strstr(release, "-Microsoft"))
        return "wsl1";
    /* A custom WSL2 kernel can be called anything, but Windows still sets up interop in it. */
    if (strstr(release, "-microsoft") || strstr(release, "WSL2") || root_exists(root, "/run/WSL") ||
        root_exists(root, "/usr/lib/wsl/lib/libdxcore.so"))
        return "wsl2";
    return "linux";
}

int probe_host(struct root *root, json_object *facts)
{
    cleanup(strv_clear) struct strv zones =
        root_list_numbered(root, THERMAL_FOLDER, "thermal_zone");
    char chassis[32] = "", bios[64], kernel[128] = "";

    read_tree_string(root, "chassis-type", chassis, sizeof chassis);
    ROOT_READ_LINE(root, "/proc/sys/kernel/osrelease", kernel);
    int r = doc_set_string(facts, "host_os", host_os(root));
    r = r ?: doc_set_string(facts, "chassis", chassis);
    r = r
            ?: doc_set_known_string(facts, "bios_version",
                                    read_dmi(root, "bios_version", bios, sizeof bios) ? bios : "");
    r = r ?: doc_set_known_string(facts, "kernel_version", kernel);
    return r ?: doc_set_int(facts, "thermal_zones", (int64_t)zones.count);
}

/* SMBIOS's types for portables, laptops, notebooks, tablets, convertibles and detachables. */
bool host_is_portable(struct root *root)
{
    char type[8];

    return ROOT_READ_LINE(root, DMI_FOLDER "/chassis_type", type) == 0 &&
           text_has_word("8 9 10 14 30 31 32", type);
}
