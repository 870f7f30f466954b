/* The way from a PCI function up to its root port: the function itself is hop 0. */
#pragma once

#include "model/doc.h"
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

/* The folder from its host bridge down, as a record's `pci_path` has it; or "". */
const char *pci_path_from_host_bridge(const struct pci_path *path);

/* What lies between two devices, from near to far, in the words of the vendors' tools. */
enum pci_distance {
    PCI_PIX,  /* one switch at most */
    PCI_PXB,  /* several switches */
    PCI_PHB,  /* a host bridge. From here on, NCCL goes through the host's memory */
    PCI_NODE, /* two host bridges of one NUMA node */
    PCI_SYS,  /* two NUMA nodes, or nothing is known */
};

/* Between two records of the profile, accelerators or NICs. It reads nothing of the machine. */
enum pci_distance pci_distance(json_object *profile, json_object *one, json_object *other);
const char *pci_distance_name(enum pci_distance distance);
