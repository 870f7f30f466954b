#include "host/identity.h"

#include <inttypes.h>

#define NET_FOLDER "/sys/class/net"

enum { MOST_ADDRESSES = 64 };

/* None of these changes with a firmware update. Only root may read the first two. */
static const char *const marks[] = {
    "/sys/class/dmi/id/product_uuid",
    "/sys/class/dmi/id/board_serial",
    "/sys/class/dmi/id/sys_vendor",
    "/sys/class/dmi/id/product_name",
    "/sys/class/dmi/id/board_name",
    "/sys/class/dmi/id/board_asset_tag",
    "/sys/firmware/devicetree/base/serial-number",
    "/etc/machine-id",
};

/* Of a file's first line. NULL if it has none. */
static const char *read_hash(struct root *root, const char *path, char buffer[TEXT_SIZE])
{

    if (root_read_line(root, path, buffer, TEXT_SIZE) < 0)
        return NULL;
    return text_format(buffer, TEXT_SIZE, "%016" PRIx64, text_hash(buffer));
}

static json_object *read_marks(struct root *root)
{
    cleanup(doc_freep) json_object *found = json_object_new_object();
    char buffer[TEXT_SIZE];
    int r = 0;

    FOREACH (path, marks)
        keep_error(&r,
                   doc_set_known_string(found, basename(*path), read_hash(root, *path, buffer)));
    return r < 0 ? NULL : steal(found);
}

/* Those that the maker gave to real network cards, which tell two servers of one model apart. */
static json_object *read_addresses(struct root *root)
{
    cleanup(strv_clear) struct strv names = root_list(root, NET_FOLDER, ""), found = { 0 };
    char buffer[TEXT_SIZE];

    STRV_FOREACH (name, &names)
        if (found.count < MOST_ADDRESSES &&
            root_exists(root, TEXT(NET_FOLDER "/%s/device", name)) &&
            root_line_is(root, TEXT(NET_FOLDER "/%s/addr_assign_type", name), "0") &&
            read_hash(root, TEXT(NET_FOLDER "/%s/address", name), buffer) &&
            strv_add(&found, buffer) < 0)
            return NULL;
    strv_sort_unique(&found);
    return doc_new_strings(&found);
}

json_object *identity_read(struct root *root)
{
    cleanup(doc_freep) json_object *identity = json_object_new_object();
    char boot_id[64] = "";

    ROOT_READ_LINE(root, "/proc/sys/kernel/random/boot_id", boot_id);

    int r = doc_set_known_string(identity, "boot_id", boot_id)
                ?: doc_set(identity, "marks", read_marks(root))
                ?: doc_set(identity, "addresses", read_addresses(root));
    return r < 0 ? NULL : steal(identity);
}

static bool differ(json_object *one, json_object *other, const char *key)
{
    return *doc_string(one, key) && *doc_string(other, key) &&
           !doc_is(one, key, doc_string(other, key));
}

bool identity_is_other_machine(json_object *one, json_object *other)
{
    FOREACH (path, marks)
        if (differ(doc_get(one, "marks"), doc_get(other, "marks"), basename(*path)))
            return true;
    DOC_FOREACH (address, doc_get(one, "addresses"))
        if (doc_lists(other, "addresses", json_object_get_string(address)))
            return false;
    return doc_length(doc_get(one, "addresses")) && doc_length(doc_get(other, "addresses"));
}

bool identity_is_other_boot(json_object *one, json_object *other)
{
    return differ(one, other, "boot_id");
}

int identity_carry_over(json_object *now, json_object *before)
{
    cleanup(strv_clear) struct strv all = { 0 };
    int r = doc_strings(doc_get(now, "addresses"), &all);

    DOC_FOREACH (address, doc_get(before, "addresses"))
        if (all.count < MOST_ADDRESSES && !strv_contains(&all, json_object_get_string(address)))
            keep_error(&r, strv_add(&all, json_object_get_string(address)));
    strv_sort_unique(&all);
    return r ?: doc_set(now, "addresses", doc_new_strings(&all));
}
