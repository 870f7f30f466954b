/* Kunlun XPUs. */
#include "device/drivers.h"
#include "device/plain.h"
#include "drivers/kunlun/smi.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x1d22, 0x3684, 0x3685 },
    { 0x2057, 0x3686, 0x3686 },
    { 0 },
};
// clang-format on

static const struct tool xpu_smi = { "xpu-smi", xpu_smi_run, .touches_all = true,
                                     .has_readings = true };

static void describe(struct scan *scan, struct device *device)
{
    json_object *answer = device_answer(device, &xpu_smi);

    TEXT_COPY(device->name, doc_string(answer, "name"));
    device->mem_bytes = doc_int(answer, "mem_bytes");
    if (doc_get(answer, "driver_version"))
        TEXT_COPY(device->driver_version, doc_string(answer, "driver_version"));
    scan_check(scan, doc_set_known_string(device->extras, "runtime_version",
                                          doc_string(answer, "runtime_version")));
    describe_plain(scan, device);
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
    .tool = &xpu_smi,
    .describe = describe,
};
