/* Moore Threads GPUs. */
#include "device/drivers.h"

const struct driver driver_moore_threads = {
    .vendor = "moore_threads",
    .kind = "gpu_discrete",
    .name = "Moore Threads GPU",
    .modules = "mtgpu",
    .out_of_tree = true,
    .pci_vendors = { 0x1ed5 },
    .pci_classes = PCI_DISPLAYS | PCI_ACCELERATORS,
    .class = "drm",
    .api = "drm",
    .node = "/dev/mtgpu.[0-9]*",
    .node_api = "musa",
};
