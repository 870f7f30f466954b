/* MetaX GPUs. */
#include "device/drivers.h"

const struct driver driver_metax = {
    .vendor = "metax",
    .kind = "gpu_discrete",
    .name = "MetaX GPU",
    .modules = "metax",
    .out_of_tree = true,
    .pci_vendors = { 0x9999 },
    .pci_classes = PCI_DISPLAYS | PCI_ACCELERATORS,
    .class = "drm",
    .api = "maca",
    .shared_nodes = "/dev/mxcd",
};
