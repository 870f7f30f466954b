#include "device/pci_path.h"

#include "util/pci_address.h"

void pci_path_read(struct root *root, const char *folder, struct pci_path *path)
{
    if (!*folder || root_resolve(root, folder, path->folder) < 0)
        path->folder[0] = '\0';
}

const char *pci_path_hop(const struct pci_path *path, size_t hop, char buffer[TEXT_SIZE])
{
    text_format(buffer, TEXT_SIZE, "%s", path->folder);
    for (char *slash; hop-- && (slash = strrchr(buffer, '/'));)
        *slash = '\0';
    return buffer;
}

size_t pci_path_length(const struct pci_path *path)
{
    char bus_id[32];
    size_t length = path->folder[0] != '\0';

    while (length && bus_id_parse(basename(PCI_HOP(path, length)), bus_id))
        length++;
    return length;
}

const char *pci_path_from_host_bridge(const struct pci_path *path)
{
    /* Above it can be a platform device, or a channel of Hyper-V's with the machine's own GUID. */
    for (const char *name = path->folder; (name = strstr(name, "/pci")); name++)
        if (name[strlen("/pci") + strspn(name + strlen("/pci"), "0123456789abcdef")] == ':')
            return name + 1;
    return "";
}

static size_t count_slashes(const char *text)
{
    size_t count = 0;

    for (; *text; text++)
        count += *text == '/';
    return count;
}

enum pci_distance pci_distance(json_object *profile, json_object *one, json_object *other)
{
    const char *a = doc_string(one, "pci_path"), *b = doc_string(other, "pci_path");
    json_object *node = doc_get(one, "numa_node");
    size_t shared = 0, last = 0;
    char bus_id[32];

    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/') {
            last = shared;
            shared = i + 1;
        }
    if (!shared)
        return doc_int(profile, "numa_nodes") == 1 ||
                       (node && json_object_equal(node, doc_get(other, "numa_node")))
                   ? PCI_NODE
                   : PCI_SYS;
    if (!bus_id_parse(TEXT("%.*s", (int)(shared - last - 1), a + last), bus_id))
        return PCI_PHB;
    /* Below a switch's upstream port are a downstream one, and then the device. */
    return count_slashes(a + shared) <= 1 && count_slashes(b + shared) <= 1 ? PCI_PIX : PCI_PXB;
}

const char *pci_distance_name(enum pci_distance distance)
{
    static const char *const names[] = { "PIX", "PXB", "PHB", "NODE", "SYS" };

    return names[distance];
}
