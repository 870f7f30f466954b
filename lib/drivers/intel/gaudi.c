/* Intel's Gaudi and Goya cards. */
#include <strings.h>

#include "device/pcie.h"
#include "device/plain.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1da3, 0x0001, 0x0001, "Intel Goya" },
    { 0x1da3, 0x1000, 0x1010, "Intel Gaudi", .dtypes = "fp32 bf16" },
    { 0x1da3, 0x1020, 0x1020, "Intel Gaudi2", .dtypes = ALL_16_BIT " fp8" },
    { 0x1da3, 0x1060, 0x1063, "Intel Gaudi3", .dtypes = ALL_16_BIT " fp8" },
    { 0 },
};
// clang-format on

static void probe(struct scan *scan, struct device *device)
{
    char status[64] = "";
    int has_given_up = -ENODATA;

    /* The second of these is routine: it follows every job. */
    if (streq(device->module, "habanalabs") &&
        ROOT_READ_LINE(scan->root, DEVICE_FILE(device, "status"), status) == 0)
        has_given_up = strcasecmp(status, "operational") != 0 &&
                       strcasecmp(status, "in reset after device release") != 0;
    device_test_loss(device, CAUSE_DRIVER_GAVE_UP, has_given_up,
                     TEXT("its driver reports \"%s\"", status));
    probe_plain(scan, device);
}

static void sample(struct sampler *sampler)
{
    /* Its hwmon's power is in a unit that is not documented, so the ioctl's is taken. */
    sample_forget(&sampler->sample, METRIC_POWER);
    sample_forget(&sampler->sample, METRIC_POWER_LIMIT);
    if (!sampler_wants(sampler, GROUP_LOAD))
        return;
    sampler_read(sampler, SAMPLER_FILE(sampler, "clk_cur_freq_mhz"), 1, METRIC_CLOCK);
    sampler_read(sampler, SAMPLER_FILE(sampler, "max_power"), 1, METRIC_POWER_LIMIT);
    pcie_sample_link(sampler);
}

static const struct backend ioctls = { "gaudi", GROUP_LOAD, "habanalabs", .opens_node = true };

const struct driver driver_gaudi = {
    .vendor = "intel",
    .kind = "ai_card",
    .name = "Intel Gaudi",
    .modules = "habanalabs",
    .sample = sample,
    .backend = &ioctls,
    .pci_models = models,
    .pci_vendors = { 0x1da3 },
    .pci_classes = PCI_ACCELERATORS,
    .known_by_module = true,
    .class = "accel",
    .api = "accel",
    .node = "/dev/hl[0-9]*",
    .name_file = "device_type",
    .data_center = true,
    .probe = probe,
    .firmware = "habanalabs",
    .firmware_package = "habanalabs-firmware",
};
