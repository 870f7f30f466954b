/* The way from a PCI function up to its root port: the function itself is hop 0. */
#pragma once

#include "util/root.h"

struct pci_path {
    char folder[TEXT_SIZE]; /* the function's, with every link followed; or "" */
    int64_t port;           /* the hop of its slot's port, above any bridges on the card; or 0 */
};

/* Leaves `port` alone. It reads only links, and so wakes nothing. */
void pci_path_read(struct root *root, const char *folder, struct pci_path *path);

/* The number of hops; 0 if the path is unknown. */
size_t pci_path_length(const struct pci_path *path);

/* The folder of a hop. Its last part is that hop's address. */
const char *pci_path_hop(const struct pci_path *path, size_t hop, char buffer[TEXT_SIZE]);
#define PCI_HOP(path, hop) pci_path_hop(path, hop, (char[TEXT_SIZE]){ 0 })
