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
