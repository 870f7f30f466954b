/* Intel's Xeon Phi cards. Their driver left Linux in 5.10. */
#include "device/drivers.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x8086, 0x2250, 0x225e, "Intel Xeon Phi x100" },
    { 0x8086, 0x2260, 0x2262, "Intel Xeon Phi x200" },
    { 0 },
};
// clang-format on

const struct driver driver_xeon_phi = {
    .vendor = "intel",
    .kind = "ai_card",
    .name = "Intel Xeon Phi",
    .modules = "mic mic_host mic_x200",
    .out_of_tree = true,
    .pci_models = models,
    .cure = "Linux has had no driver for it since 5.10. Install Intel's MPSS, then run: sudo "
            "modprobe mic",
    .api = "scif",
    .shared_nodes = "/dev/mic/scif",
};
