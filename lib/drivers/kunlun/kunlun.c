/* Kunlun XPUs. */
#include "device/plain.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1d22, 0x3684, 0x3685 },
    { 0x2057, 0x3686, 0x3686 },
    { 0 },
};
// clang-format on

static const struct backend xpu_smi = { "xpu-smi", GROUP_FACTS | GROUP_THERMAL,
                                        .touches_all = true };

static void probe(struct scan *scan, struct device *device)
{
    const struct sample *facts = device_facts(device);

    TEXT_COPY(device->name, sample_text(facts, METRIC_NAME));
    device->mem_bytes = sample_get(facts, METRIC_MEM_SIZE);
    if (facts->known[METRIC_DRIVER_VERSION])
        TEXT_COPY(device->driver_version, sample_text(facts, METRIC_DRIVER_VERSION));
    scan_check(scan, doc_set_known_string(device->extras, "runtime_version",
                                          sample_text(facts, METRIC_RUNTIME_VERSION)));
    probe_plain(scan, device);
}

const struct driver driver_kunlun = {
    .vendor = "kunlun",
    .kind = "ai_card",
    .name = "Kunlun XPU",
    .modules = "kunlun",
    .out_of_tree = true,
    .pci_models = models,
    .pci_vendors = { 0x1d22, 0x2057 },
    .pci_classes = PCI_ACCELERATORS,
    .known_by_module = true,
    .class = "xpu",
    .api = "xpu",
    .node = "/dev/xpu[0-9]*",
    .shared_nodes = "/dev/xpuctrl",
    .data_center = true,
    .backend = &xpu_smi,
    .probe = probe,
};
