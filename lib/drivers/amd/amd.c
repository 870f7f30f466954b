/* AMD GPUs. Nothing read here wakes one. */
#include "drivers/amd/amd.h"
#include "device/drivers.h"
#include "device/nodes.h"
#include "drivers/amd/amd.h"
#include "drivers/amd/kfd.h"
#include "drivers/amd/models.h"
#include "runtimes/environment.h"
#include "runtimes/rocm.h"

static bool is_apu(struct scan *scan, const struct device *device, int64_t gfx)
{
    static const int64_t apu_targets[] = { 90002, 90012, 100103, 100303, 100305, 100306, 110003 };
    cleanup(strv_clear) struct strv monitors =
        root_list(scan->root, DEVICE_FILE(device, "hwmon"), "");

    /* Only an APU has a northbridge voltage, and only a card has a board. */
    STRV_FOREACH (name, &monitors)
        if (root_exists(scan->root, TEXT("%s/hwmon/%s/in1_label", device->path, name)))
            return true;
    if (root_exists(scan->root, DEVICE_FILE(device, "board_info")))
        return false;
    FOREACH (target, apu_targets)
        if (gfx == *target)
            return true;
    /* No card that amdgpu drives has so little: it is a carve-out. */
    if (device->vram_bytes > 0 && device->vram_bytes <= 512 * MIB)
        return true;
    return gfx / 100 == 1105 || gfx / 100 == 1107 || device_is_integrated(device);
}

static const char *dtypes_of(int64_t gfx)
{
    if (gfx == 90500 || gfx / 100 == 1205)
        return ALL_16_BIT " fp8 int8 fp4";
    if (gfx / 100 == 904)
        return ALL_16_BIT " fp8 tf32 int8";
    if (gfx >= 120000 || (gfx > 90500 && gfx < 100000))
        return ALL_16_BIT " fp8 int8";
    if (gfx >= 110000 || gfx == 90008 || gfx == 90010)
        return ALL_16_BIT " int8";
    if (gfx == 90006 || gfx == 100102 || gfx / 100 == 1003)
        return "fp32 fp16 int8";
    return gfx >= 90000 ? "fp32 fp16" : "fp32";
}

static void choose_memory(struct scan *scan, struct device *device, const struct kfd_gpu *kfd)
{
    int64_t ram = scan->ram_bytes;

    device->mem_bytes = device->vram_bytes;

    /* An APU's VRAM is a carve-out and its GTT is RAM. A model lives in one of them, not both. */
    if (device_is_integrated(device))
        device->mem_bytes =
            MAX(device->vram_bytes, ram ? MIN(device->gtt_bytes, ram) : device->gtt_bytes);
    if (device->mem_bytes <= 0)
        device->mem_bytes = kfd->memory;
}

/* Only a hint, since a Python wheel or a container brings a ROCm of its own. */
static void check_target(struct scan *scan, struct device *device)
{
    scan->runtime_targets = scan->runtime_targets ?: rocm_find_targets(scan->root);

    const char *targets = scan->runtime_targets ?: "";
    enum rocm_fit fit = rocm_fit(targets, device->target);
    if (fit == ROCM_OVERRIDE)
        device_set_hint(
            device, CAUSE_TARGET_UNSUPPORTED,
            "The installed ROCm has no code for %s. It runs that of a sibling with: export "
            "HSA_OVERRIDE_GFX_VERSION=%s",
            device->target, rocm_override(targets, device->target));
    else if (fit == ROCM_LACKING)
        device_set_hint(
            device, CAUSE_TARGET_UNSUPPORTED,
            "The installed ROCm has no code for %s, nor for a GPU that it can pass for. "
            "Install a ROCm that has, or use Vulkan; see: hwprobectl advise",
            device->target);
}

static void offer_rocm(struct scan *scan, struct device *device, const struct kfd_gpu *kfd)
{
    if (device->module[0] && !streq(device->module, "amdgpu"))
        device_set_cause(
            device, REASON_NO_DRIVER,
            id_is_in(device->device_id, amd_before_gcn) ? CAUSE_NONE : CAUSE_WRONG_DRIVER,
            "ROCm needs the amdgpu driver, and %s has this GPU; older cards have no ROCm at "
            "all. See which drivers could take it with: lspci -k -s %s",
            device->module, device->bus_id);
    else if (!nodes_need_set_up(scan, device, "/dev/kfd", "/sys/class/kfd/kfd"))
        device_set_reason(
            device, REASON_NODE_MISSING,
            "ROCm needs /dev/kfd, which is not there. In a container, pass it in with "
            "--device /dev/kfd; otherwise see: sudo dmesg | grep -i kfd");
    /* If our own device cgroup hides the topology, that is no fault of the machine. */
    else if (kfd->partitions || kfd->hidden)
        TEXT_COPY(device->apis, "rocm drm");
    else
        device_set_reason(
            device, REASON_PROBE_FAILED,
            "ROCm's kernel driver skipped this GPU, as it does with an unsupported chip or "
            "a slot without PCIe atomics. See why with: sudo dmesg | grep -i kfd");
}

static void probe(struct scan *scan, struct device *device)
{
    struct kfd_gpu kfd = kfd_probe(scan, device);
    char vbios[64] = "";

    root_read_int(scan->root, DEVICE_FILE(device, "mem_info_vram_total"), &device->vram_bytes);
    root_read_int(scan->root, DEVICE_FILE(device, "mem_info_gtt_total"), &device->gtt_bytes);
    TEXT_COPY(device->kind, is_apu(scan, device, kfd.gfx) ? "gpu_integrated" : "gpu_discrete");
    device->compute_units = kfd.compute_units;
    if (kfd.gfx) {
        TEXT_FORMAT(device->target, "gfx%d%x%x", (int)(kfd.gfx / 10000),
                    (unsigned)(kfd.gfx / 100 % 100), (unsigned)(kfd.gfx % 100));
        device->dtypes = dtypes_of(kfd.gfx);
    }
    ROOT_READ_LINE(scan->root, DEVICE_FILE(device, "serial_number"), device->serial);
    ROOT_READ_LINE(scan->root, DEVICE_FILE(device, "vbios_version"), vbios);
    scan_check(scan, doc_set_known_string(device->extras, "firmware", vbios));
    ROOT_READ_LINE(scan->root, DEVICE_FILE(device, "product_name"), device->name);
    if (!device->name[0])
        amd_read_marketing_name(scan, device);
    choose_memory(scan, device, &kfd);

    scan_check(scan, kfd_add_partitions(scan, device, &kfd));

    if (device->ready && (kfd.render[0] ? nodes_need(scan, device, TEXT("/dev/dri/%s", kfd.render))
                                        : nodes_need_class(scan, device, "drm"))) {
        TEXT_COPY(device->apis, "drm");
        offer_rocm(scan, device, &kfd);
    }
    if (text_has_word(device->apis, "rocm"))
        check_target(scan, device);
}

/* HIP chooses again among what ROCR leaves, and by CUDA's variable unless its own is set. */
static int add_variables(json_object *devices, struct strv *variables)
{
    char all[4 * LIMIT_ACCELERATORS + 1024] = "HIP_VISIBLE_DEVICES=0";

    for (size_t i = 1; i < doc_length(devices); i++)
        text_append(all, sizeof all, ",", TEXT("%zu", i));
    return environment_add_list(variables, "ROCR_VISIBLE_DEVICES", devices)
               ?: strv_add(variables, all);
}

const struct driver driver_amd = {
    .vendor = "amd",
    .kind = "gpu_discrete",
    .name = "AMD GPU",
    .modules = "amdgpu",
    .sample = amd_sample,
    .quiet_files = QUIET_MEMORY,
    .pci_models = amd_models,
    .pci_vendors = { 0x1002 },
    .pci_classes = PCI_DISPLAYS | PCI_ACCELERATORS,
    .class = "drm",
    .check = amd_check,
    .bridge_vendor = "0x1002", /* its root ports have the other id */
    .busy_file = "gpu_busy_percent",
    .firmware = "amdgpu",
    .firmware_package = "linux-firmware (on Debian: firmware-amd-graphics)",
    .needs_modeset = true,
    .second_screen = { ".1", amd_before_gcn },
    .choose_module = amd_choose_module,
    .probe = probe,
    .add_variables = add_variables,
    .other_modules = "radeon",
    .other_nodes = "/dev/kfd",
    .subsystems = "kfd",
};
