/* What kind of machine and device a piece of advice is for. Nothing here wakes a device. */
#pragma once

#include "model/doc.h"
#include "util/pci_address.h"
#include "util/root.h"

/* For a device of the profile: "NAME (ID)", and a file in its PCI folder. */
#define TITLE(device) TEXT("%s (%s)", doc_string(device, "name"), record_id(device))
#define PCI_FILE(device, name) TEXT(PCI_FOLDER "/%s/%s", doc_string(device, "bus_id"), name)

bool machine_is_guest(struct root *root, json_object *profile);
bool machine_is_laptop(struct root *root, json_object *profile);

/* Whether its name has one of these words, also as a part of a longer one. */
bool gpu_is_named(json_object *gpu, const char *words);

/* Whether CUDA or ROCm could have it read and write another PCI device's memory. */
bool gpu_does_peer_dma(json_object *gpu);

/* Whether it is for jobs, is of one of these kinds, and has an active port. */
bool nic_is_working(json_object *nic, const char *kinds);
#define FABRIC_KINDS "infiniband roce"
#define VERBS_KINDS FABRIC_KINDS " iwarp efa"

/* The first such card of the profile, or NULL. */
json_object *machine_working_nic(json_object *profile, const char *kinds);

/* Whether its jobs reach `other`, a GPU or a network card, over PCIe. */
bool gpu_is_pcie_peer(json_object *gpu, json_object *other);

/* The first such device of the profile, or NULL. */
json_object *gpu_pcie_peer(json_object *profile, json_object *gpu);
