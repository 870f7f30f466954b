/* Intel's Gaudi and Goya cards. */
#include <strings.h>

#include "device/drivers.h"
#include "device/plain.h"
#include "drivers/small_readings.h"
#include "probe/accel/state.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1da3, 0x0001, 0x0001, "Intel Goya" },
    { 0x1da3, 0x1000, 0x1010, "Intel Gaudi", .dtypes = "fp32 bf16" },
    { 0x1da3, 0x1020, 0x1020, "Intel Gaudi2", .dtypes = ALL_16_BIT " fp8" },
    { 0x1da3, 0x1060, 0x1063, "Intel Gaudi3", .dtypes = ALL_16_BIT " fp8" },
    { 0 },
};
// clang-format on

static void describe(struct scan *scan, struct device *device)
{
    enum evidence evidence = EVIDENCE_NONE;
    char status[64] = "";

    /* The second of these is routine: it follows every job. */
    if (streq(device->module, "habanalabs") &&
        ROOT_READ_LINE(scan->root, DEVICE_FILE(device, "status"), status) == 0)
        evidence = strcasecmp(status, "operational") == 0 ||
                           strcasecmp(status, "in reset after device release") == 0
                       ? EVIDENCE_ANSWERED
                       : EVIDENCE_DEAD;
    state_hear(
        scan, device,
        (struct testimony){ "driver", evidence, CAUSE_DRIVER_GAVE_UP,
                            STATE_EXPLAIN(device, TEXT("its driver reports \"%s\"", status)) });
    describe_plain(scan, device);
}

const struct driver driver_gaudi = {
    .vendor = "intel",
    .kind = "ai_card",
    .name = "Intel Gaudi",
    .modules = "habanalabs",
    .gauges = &gaudi_gauges,
    .pci_models = models,
    .pci_vendors = { 0x1da3 },
    .pci_classes = PCI_ACCELERATORS,
    .known_by_module = true,
    .class = "accel",
    .api = "accel",
    .node = "/dev/hl[0-9]*",
    .name_file = "device_type",
    .data_center = true,
    .describe = describe,
    .firmware = "habanalabs",
    .firmware_package = "habanalabs-firmware",
};
