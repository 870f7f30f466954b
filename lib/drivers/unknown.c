/* Accelerators that no other driver knows. */
#include "device/nodes.h"
#include "device/plain.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1af4, 0x1050, 0x1050, .excluded = true }, /* virtio-gpu */
    { 0 },
};
// clang-format on

static void probe(struct scan *scan, struct device *device)
{
    if (!device->ready || nodes_owned(scan, device, "accel"))
        probe_plain(scan, device);
    else if (!nodes_offer_drm(scan, device))
        device_set_reason(
            device, REASON_NODE_MISSING,
            "Its driver is bound and has no node in /dev/accel or /dev/dri. It may work "
            "through a node of its own, which hwprobe does not know. To have it added, "
            "report it with: hwprobectl snapshot machine.tar.gz");
}

const struct driver driver_unknown = {
    .vendor = "unknown",
    .kind = "ai_card",
    .name = "Accelerator",
    .modules = "",
    .pci_models = models,
    .cure = "Install its maker's driver; this names the device: lspci -nnk",
    .class = "accel",
    .api = "accel",
    .probe = probe,
};
