#include "drivers/intel/intel.h"

#include "device/bars.h"
#include "device/drivers.h"
#include "device/plain.h"
#include "runtimes/environment.h"

// clang-format off
#define ARC(first, last, dtypes) { 0x8086, first, last, NULL, "gpu_discrete", dtypes }

static const struct pci_model models[] = {
    ARC(0x4905, 0x4909, "fp32 fp16"), /* DG1 */
    ARC(0x5690, 0x5697, ALL_16_BIT " int8"),  /* Arc A */
    ARC(0x56a0, 0x56c2, ALL_16_BIT " int8"),  /* Arc A, Flex */
    ARC(0x674c, 0x6750, ALL_16_BIT " tf32 int8"),  /* Crescent Island */
    ARC(0xe202, 0xe223, ALL_16_BIT " tf32 int8"),  /* Arc B */
    { 0 },
};
// clang-format on

/* For a card that is newer than our table. */
static bool looks_discrete(struct scan *scan, const struct device *device)
{

    if (endswith(device->bus_id, ":00:02.0"))
        return false;
    if (root_exists(scan->root, DEVICE_FILE(device, "hwmon")))
        return true;

    /* Cards carry their own switch. A guest puts even an integrated GPU behind one root port. */
    return pci_path_length(&device->pci_path) > 3;
}

/* Level Zero counts the GPUs under both of Intel's modules as one list, ignored ones too. */
static int64_t count_before(const struct scan *scan, const struct device *device)
{
    int64_t count = 0;

    for (size_t i = 0; scan->devices.items[i] != device; i++)
        count += text_has_word(driver_intel.modules, scan->devices.items[i]->module);
    return count;
}

static void choose_module(const struct device *device, struct module_choice *choice)
{
    /* From Lunar Lake and Arc B on. For earlier ones xe has to be forced. */
    static const struct id_range xe[] = {
        { 0x6420, 0x64bf },
        { 0x674c, 0x675f },
        { 0xb080, 0xb0ff },
        { 0xd740, 0xd75f },
        { 0xe200, 0xe2ff },
        { 0xfd80, 0xfd8f },
        { 0 },
    };
    /* The Atoms with PowerVR graphics. */
    static const struct id_range gma500[] = {
        { 0x0be0, 0x0bef },
        { 0x4100, 0x4108 },
        { 0x8108, 0x8109 },
        { 0 },
    };

    if (!device->device_id)
        return;
    choice->modules = id_is_in(device->device_id, xe)       ? "xe"
                      : id_is_in(device->device_id, gma500) ? "gma500_gfx"
                                                            : "i915";
    /* i915 starts an integrated GPU without its firmware. */
    if (streq(choice->modules, "xe") || streq(device->kind, "gpu_discrete"))
        choice->firmware = streq(choice->modules, "xe") ? "xe" : "i915";
    choice->is_narrowed = true;
    TEXT_FORMAT(choice->declined_by, "force_probe=*!%04x*", device->device_id);
    TEXT_FORMAT(choice->cure, "Run: sudo modprobe %s%s", choice->modules,
                streq(choice->modules, "xe") ? " (it needs Linux 6.12 or later)" : "");
}

/* Its memory shows through BAR 2, which is 256 MiB until the firmware or the driver resizes it. */
static void check_bar(struct scan *scan, struct device *device)
{
    int64_t size = bars_size(scan, device, 2);

    if (size && size < GIB)
        device_set_hint(
            device, CAUSE_SMALL_BAR,
            "Only %d MiB of its memory are in the CPU's reach, and Intel's compute runtime "
            "may refuse such a card. Turn on Resizable BAR and Above 4G Decoding in the "
            "firmware's setup; check with: lspci -v -s %s",
            (int)(size / MIB), device->bus_id);
}

static void probe(struct scan *scan, struct device *device)
{
    if (!device->model && looks_discrete(scan, device))
        TEXT_COPY(device->kind, "gpu_discrete");
    if (device->ready && root_exists(scan->root, DEVICE_FILE(device, "survivability_mode"))) {
        device->ready = false;
        device_set_cause(
            device, REASON_PROBE_FAILED, CAUSE_RECOVERY_MODE,
            "The card is in recovery mode because its firmware did not start. Flash it "
            "again with: sudo fwupdmgr update");
    }
    probe_plain(scan, device);
    if (device->apis[0] && streq(device->kind, "gpu_discrete"))
        check_bar(scan, device);
    device->mem_bytes = sample_get(device_facts(device), METRIC_MEM_SIZE);
    if (device->apis[0])
        scan_check(scan, doc_set_int(device->extras, "index", count_before(scan, device)));
}

/* No sysfs file gives a card's size, or how much of it is used. */
static const struct backend memory_query = { "drm", GROUP_FACTS | GROUP_LOAD, "i915 xe",
                                             .opens_node = true };

/* Left to itself, Level Zero counts cards before integrated GPUs, and may count tiles. */
static int add_variables(json_object *devices, struct strv *variables)
{
    return environment_add_list(variables, "ZE_AFFINITY_MASK", devices)
               ?: strv_add_words(
                      variables,
                      "ZE_ENABLE_PCI_ID_DEVICE_ORDER=1 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE");
}

const struct driver driver_intel = {
    .vendor = "intel",
    .kind = "gpu_integrated",
    .name = "Intel GPU",
    .modules = "i915 xe",
    .sample = intel_sample,
    .quiet_files = QUIET_MEMORY,
    .tile_chips = "i915_gt",
    .totals_from_clients = true,
    .waking_clients = "xe",
    .backend = &memory_query,
    .pci_models = models,
    .pci_vendors = { 0x8086 },
    .pci_classes = PCI_DISPLAYS,
    .cure = "Run: sudo modprobe i915 (xe, from Lunar Lake and Arc B on)",
    .class = "drm",
    .bridge_vendor = "0x8086",
    .api = "drm",
    .firmware_package = "linux-firmware (on Debian: firmware-intel-graphics or -misc-nonfree)",
    .needs_modeset = true,
    .inner_links = 2,
    .choose_module = choose_module,
    .probe = probe,
    .add_variables = add_variables,
    .second_screen = { "0000:00:02.1" },
};

/* The Data Center GPU Max. */
// clang-format off
static const struct pci_model max_models[] = {
    { 0x8086, 0x0b69, 0x0b69 },
    { 0x8086, 0x0b6e, 0x0b6e },
    { 0x8086, 0x0bd4, 0x0bdb }, /* from 0be0 on they are Atoms */
    { 0 },
};
// clang-format on

const struct driver driver_intel_max = {
    .vendor = "intel",
    .kind = "gpu_discrete",
    .name = "Intel Data Center GPU Max",
    .modules = "",
    .sample = intel_sample,
    .quiet_files = QUIET_MEMORY,
    .tile_chips = "i915_gt",
    .totals_from_clients = true,
    .waking_clients = "xe",
    .backend = &memory_query,
    .pci_models = max_models,
    .cure = "No mainline driver binds it: install Intel's out-of-tree i915, then run: sudo "
            "modprobe i915",
    .class = "drm",
    .bridge_vendor = "0x8086",
    .api = "drm",
    .dtypes = ALL_16_BIT " tf32 int8",
    .inner_links = 2,
    .probe = probe,
};
