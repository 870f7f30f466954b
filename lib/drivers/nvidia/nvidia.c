#include "drivers/nvidia/nvidia.h"

#include <inttypes.h>

#include "device/diagnose.h"
#include "device/drivers.h"
#include "device/nodes.h"
#include "device/pci.h"
#include "device/pcie.h"
#include "device/plain.h"
#include "drivers/nvidia/install.h"
#include "runtimes/environment.h"
#include "util/number.h"
#include "util/pci_address.h"

#define RESUME_HINT                                                                                \
    "The machine has been suspended. Driver and nodes look right, but that cannot prove that "     \
    "CUDA starts. If it fails with error 999, run: sudo modprobe -r nvidia_uvm && sudo modprobe "  \
    "nvidia_uvm"
#define FABRIC_HINT                                                                                \
    "This board has NVSwitches, and Fabric Manager does not seem to run. Without it CUDA fails "   \
    "with error 802. Install the nvidia-fabricmanager of the driver's version, then run: sudo "    \
    "systemctl enable --now nvidia-fabricmanager"
#define NVIDIA_GPUS_FOLDER "/proc/driver/nvidia/gpus"
#define FABRIC_PID_FILE "/run/nvidia-fabricmanager/nv-fabricmanager.pid"

// clang-format off
static const struct pci_model models[] = {
    { 0x10de, 0x2b00, 0x2b00, "NVIDIA Thor", "gpu_integrated" },
    { 0x10de, 0x2e12, 0x2e12, "NVIDIA GB10", "gpu_integrated", .generation = 121 },
    { 0 },
};
// clang-format on

/* What the call for a GPU's handle can say of that GPU. */
static const struct backend_error nvml_errors[] = {
    { 15, true, CAUSE_OFF_THE_BUS, "NVML says that it has fallen off the bus" },
    { 16, true, CAUSE_RESET_REQUIRED, "NVML says that it needs a reset" },
    { 6, false, CAUSE_ADAPTER_FAILED, "the driver could not start it, and NVML does not find it" },
    { 8, false, CAUSE_ADAPTER_FAILED, "NVML says that a power cable is not attached" },
    { 11, false, CAUSE_ADAPTER_FAILED, "NVML says that its interrupts do not arrive" },
    { 999, false, CAUSE_ADAPTER_FAILED,
      "the driver could not start it, and NVML gives an unknown error" },
    { 0 },
};

static const struct backend nvml = {
    "nvml",
    GROUP_ALL,
    "nvidia dxgkrnl",
    nvml_errors,
    .may_wake = true,
    .touches_all = true,
    .card_folder = NVIDIA_GPUS_FOLDER,
    .list_nodes = "/dev/nvidiactl /dev/dxg",
};

void nvidia_set_capability(struct device *device, int64_t capability)
{
    static const struct {
        int64_t from;
        const char *dtypes;
    } generations[] = {
        { 100, ALL_16_BIT " fp8 tf32 int8 fp4" },
        { 89, ALL_16_BIT " fp8 tf32 int8" },
        { 80, ALL_16_BIT " tf32 int8" },
        { 61, "fp32 fp16 int8" },
        { 53, "fp32 fp16" },
        { 0, "fp32" },
    };

    TEXT_FORMAT(device->target, "sm_%" PRId64, capability);
    for (size_t i = ELEMENTS(generations); i-- > 0 && capability >= generations[i].from;)
        device->dtypes = generations[i].dtypes;
}

/* NVML counts cores, where CUDA counts multiprocessors. */
static int64_t cores_per_multiprocessor(int64_t capability)
{
    if (capability / 10 == 3)
        return 192;
    return capability == 60 || capability / 10 == 7 || capability == 80 ? 64 : 128;
}

/* Some sandboxes and captures show the NVIDIA driver's own list, and little or nothing of PCI. */
static void find_in_list(struct scan *scan)
{
    cleanup(strv_clear) struct strv names = root_list(scan->root, NVIDIA_GPUS_FOLDER, "");
    char bus_id[32];

    strv_sort_unique(&names);
    STRV_FOREACH (name, &names) {
        if (!bus_id_parse(name, bus_id))
            continue;

        const char *id = TEXT("pci-%s", bus_id);
        struct device *device = devices_find(&scan->devices, id);
        if (!device)
            device = root_exists(scan->root, TEXT(PCI_FOLDER "/%s", bus_id))
                         ? pci_add_display(scan, bus_id, driver_nvidia.pci_vendors[0])
                         : scan_add(scan, &driver_nvidia, "pci", id, "");
        if (device && !device->module[0]) {
            TEXT_COPY(device->bus_id, bus_id);
            TEXT_COPY(device->module, "nvidia");
            device->bound = true;
        }
    }
}

static void take_identity(struct scan *scan, struct device *device, const struct sample *facts)
{
    cleanup(doc_freep) json_object *peers = json_object_new_object();
    char bus_id[32];

    /* NVML counts in the order of the bus too. */
    int64_t index = facts->known[METRIC_INDEX] ? sample_get(facts, METRIC_INDEX) : device->ordinal;
    int r = 0;

    TEXT_COPY(device->uuid, sample_text(facts, METRIC_UUID));
    TEXT_COPY(device->serial, sample_text(facts, METRIC_SERIAL));
    if (text_has_word(nvml.modules, device->module))
        keep_error(&r, doc_set_int(device->extras, "index", index));
    /* Each is an address, or a record of that and the number of links. */
    DOC_FOREACH (peer, sample_list(facts, METRIC_PEERS))
        if (bus_id_parse(json_object_get_string(doc_get(peer, "bus_id") ?: peer), bus_id))
            keep_error(&r, doc_set_int(peers, TEXT("pci-%s", bus_id),
                                       doc_get(peer, "links") ? doc_int(peer, "links") : -1));
    scan_check(scan, keep_error(&r, device_set_peers(scan, device, peers)));
}

static void take_facts(struct scan *scan, struct device *device)
{
    const struct sample *facts = device_facts(device);
    int64_t capability = sample_get(facts, METRIC_CAPABILITY)
                             ?: device->model ? device->model->generation
                                              : 0;

    TEXT_COPY(device->name, sample_text(facts, METRIC_NAME));
    if (capability > 0) {
        nvidia_set_capability(device, capability);
        device->compute_units =
            sample_get(facts, METRIC_CORES) / cores_per_multiprocessor(capability);
    }
    /* Only the id proves that memory is shared. On any other card an unknown size stays unknown. */
    if (device_is_integrated(device))
        device->mem_bytes = scan->ram_bytes;
    else
        device->mem_bytes = sample_get(facts, METRIC_MEM_SIZE);

    take_identity(scan, device, facts);
}

/* The N of /dev/nvidiaN, where the driver cannot be asked. */
static int64_t assumed_minor(struct scan *scan, const struct device *device)
{
    int64_t minor;

    if (device_facts(device)->known[METRIC_MINOR])
        return sample_get(device_facts(device), METRIC_MINOR);
    DOC_FOREACH (node, doc_get(scan_previous_if_unread(scan, device), "nodes"))
        if (parse_int(startswith(json_object_get_string(node), "/dev/nvidia") ?: "", &minor) == 0)
            return minor;
    return device->ordinal;
}

/* Returns the N of /dev/nvidiaN. */
static int64_t read_information(struct scan *scan, struct device *device)
{
    cleanup(freep) char *text = NULL;
    int64_t minor = assumed_minor(scan, device);
    char value[128];

    /* Before driver 590 this file wakes the card, or puts off its sleep. */
    if (device->pm.suspended || device->left_idle || !device->ready ||
        (source_reports_loss(&device->vendor_source) &&
         device->vendor_source.cause != CAUSE_ADAPTER_FAILED) ||
        root_read_text(scan->root, TEXT(NVIDIA_GPUS_FOLDER "/%s/information", device->bus_id),
                       &text))
        return minor;

    if (!device->name[0] && text_field(text, "Model", ':', value, sizeof value) &&
        !streq(value, "Unknown"))
        TEXT_COPY(device->name, value);
    if (text_field(text, "GPU UUID", ':', value, sizeof value) && !strchr(value, '?'))
        TEXT_COPY(device->uuid, value);
    if (text_field(text, "Video BIOS", ':', value, sizeof value) && !strchr(value, '?'))
        scan_check(scan, doc_set_known_string(device->extras, "firmware", value));
    if (text_field(text, "Device Minor", ':', value, sizeof value))
        parse_int(value, &minor);
    if (text_field(text, "GPU Excluded", ':', value, sizeof value) && streq(value, "Yes")) {
        device->ready = false;
        device_set_cause(
            device, REASON_PROBE_FAILED, CAUSE_EXCLUDED,
            "The driver was told to leave this GPU alone. Remove it from the option that "
            "this finds, and reboot: grep -r NVreg_ExcludedGpus /etc/modprobe.d");
    }
    return minor;
}

static void read_driver_version(struct scan *scan, struct device *device)
{
    if (!device->driver_version[0])
        nvidia_read_version(scan->root, device->driver_version, sizeof device->driver_version);
    if (!device->driver_version[0])
        TEXT_COPY(device->driver_version, sample_text(device_facts(device), METRIC_DRIVER_VERSION));
}

static bool may_have_lost_state(struct scan *scan)
{
    cleanup(freep) char *parameters = NULL;
    int64_t suspends = 0;
    char value[8];

    root_read_int(scan->root, "/sys/power/suspend_stats/success", &suspends);
    return (suspends > 0 || scan->resumed) &&
           root_read_text(scan->root, "/proc/driver/nvidia/params", &parameters) == 0 &&
           text_field(parameters, "PreserveVideoMemoryAllocations", ':', value, sizeof value) &&
           streq(value, "0");
}

/* Only a host can tell: a container sees the switches, and not the host's services. */
static bool lacks_fabric_manager(struct scan *scan)
{
    cleanup(strv_clear) struct strv switches =
        root_list(scan->root, "/proc/driver/nvidia-nvswitch/devices", "");
    char process[32] = "";

    if (!switches.count || !root_exists(scan->root, "/run/systemd/system"))
        return false;
    ROOT_READ_LINE(scan->root,
                   "/sys/fs/cgroup/system.slice/nvidia-fabricmanager.service/cgroup.procs",
                   process);
    return !*process && !root_exists(scan->root, FABRIC_PID_FILE) &&
           !root_exists(scan->root, NVIDIA_CONTAINER_ROOT FABRIC_PID_FILE);
}

/* A container runtime trims the driver's list to the GPUs that it passes in. */
static bool is_withheld(struct scan *scan, const struct device *device)
{
    if (!device->path[0] || device_facts(device)->known[METRIC_MINOR] ||
        root_exists(scan->root, TEXT(NVIDIA_GPUS_FOLDER "/%s", device->bus_id)))
        return false;

    cleanup(strv_clear) struct strv listed = root_list(scan->root, NVIDIA_GPUS_FOLDER, "");
    return listed.count;
}

static bool has_nodes(struct scan *scan, const struct device *device, int64_t minor)
{
    return root_exists(scan->root, TEXT("/dev/nvidia%" PRId64, minor)) &&
           root_exists(scan->root, "/dev/nvidiactl") &&
           root_exists(scan->root, "/dev/nvidia-uvm") && !is_withheld(scan, device);
}

/* True, with the reason, if no process could start although driver and nodes are there. */
static bool refuses_processes(struct device *device)
{
    const struct sample *facts = device_facts(device);

    if (nvidia_is_joining_fabric(facts))
        device_set_cause(
            device, REASON_UNAVAILABLE, CAUSE_FABRIC_NOT_READY,
            "It has not joined its NVLink fabric, so CUDA fails with error 802. That is usual for "
            "a while after a boot. If it lasts, see: systemctl status nvidia-fabricmanager");
    else if (sample_get(facts, METRIC_COMPUTE_MODE) == COMPUTE_PROHIBITED)
        device_set_cause(
            device, REASON_UNAVAILABLE, CAUSE_COMPUTE_PROHIBITED,
            "Its compute mode is Prohibited. Allow processes with: sudo nvidia-smi -i %s -c 0",
            device->bus_id);
    else if (sample_get(facts, METRIC_MIG_ENABLED) && facts->known[METRIC_MIG_INSTANCES] &&
             !sample_get(facts, METRIC_MIG_INSTANCES))
        device_set_cause(device, REASON_UNAVAILABLE, CAUSE_NO_MIG_INSTANCE,
                         "MIG is on and has no instance, so CUDA finds no device. Make one with: "
                         "sudo nvidia-smi mig -cgi 0 -C");
    return device->reason == REASON_UNAVAILABLE;
}

static void offer_cuda(struct scan *scan, struct device *device, int64_t minor)
{
    if (is_withheld(scan, device)) {
        device_set_reason(
            device, REASON_NODE_MISSING,
            "The driver shows other GPUs here, but not this one. In a container, pass it "
            "in with: --gpus all");
        return;
    }
    nodes_need(scan, device, TEXT("/dev/nvidia%" PRId64, minor));
    nodes_need(scan, device, "/dev/nvidiactl");
    nodes_need(scan, device, "/dev/nvidia-uvm");
    if (device->missing[0] && root_exists(scan->root, NVIDIA_CONTAINER_ROOT "/dev/nvidiactl"))
        device_set_cause(
            device, REASON_NODE_MISSING, CAUSE_DRIVER_IN_CONTAINER,
            "The driver runs in a container, and its nodes and libraries are "
            "in " NVIDIA_CONTAINER_ROOT
            ". Containers that are given the GPU can use it; on the host, run a program "
            "with: sudo chroot " NVIDIA_CONTAINER_ROOT " nvidia-smi");
    if (device->missing[0]) {
        device_set_reason(
            device, REASON_NODE_MISSING,
            "CUDA needs %s, which %s not there yet. Run: sudo nvidia-modprobe -c 255 -c %" PRId64
            " && sudo nvidia-modprobe -u -c 0 (in a container, pass the GPU in with --gpus)",
            device->missing, strchr(device->missing, ',') ? "are" : "is", minor);
        return;
    }
    if (refuses_processes(device)) {
        device->ready = false;
        return;
    }

    if (sample_get(device_facts(device), METRIC_COMPUTE_MODE) == COMPUTE_EXCLUSIVE)
        scan_check(scan, doc_set_bool(device->extras, "exclusive", true));
    TEXT_COPY(device->apis, "cuda");
    nvidia_check_versions(scan, device);
    if (lacks_fabric_manager(scan))
        device_set_hint(device, CAUSE_FABRIC_MANAGER_STOPPED, FABRIC_HINT);
    if (may_have_lost_state(scan))
        device_set_hint(device, CAUSE_NONE, RESUME_HINT);
}

/* The module binds a GPU that it cannot start, and NVML says only that it failed. */
static void diagnose_install(struct scan *scan, struct device *device)
{
    if (device->cause == CAUSE_ADAPTER_FAILED)
        diagnose_bound(scan, device, device->reason);
    else if (device->ready && !device_facts(device)->known[METRIC_NAME])
        device->ready = !nvidia_diagnose_flavour(scan, device, NULL, REASON_PROBE_FAILED);
}

static void diagnose_other_driver(struct scan *scan, struct device *device)
{
    int branch = nvidia_last_branch(device);

    /* nouveau takes over when an installed nvidia fails to load. */
    if (nvidia_is_installed(scan->root) && diagnose_bound(scan, device, REASON_NO_DRIVER))
        return;
    device_set_cause(
        device, REASON_NO_DRIVER, CAUSE_WRONG_DRIVER,
        "CUDA needs the nvidia driver, and %s has this GPU. Install NVIDIA's driver%s and "
        "reboot; check with: nvidia-smi",
        device->module[0] ? device->module : "another",
        branch ? TEXT(" of branch %d, the last for it,", branch) : "");
}

static void probe(struct scan *scan, struct device *device)
{
    if (scan->wsl && streq(device->source, nvml.name))
        TEXT_COPY(device->module, "dxgkrnl");
    take_facts(scan, device);
    /* Only now, since such a GPU has a small share of the RAM and not all of it. */
    if (nvidia_is_chipset(device))
        TEXT_COPY(device->kind, "gpu_integrated");
    if (streq(device->module, "dxgkrnl")) {
        scan_check(scan, nvidia_take_instances(device, -1));
        TEXT_COPY(device->driver_version, sample_text(device_facts(device), METRIC_DRIVER_VERSION));
        device_apply_loss(device, &device->vendor_source);
        if (device->ready && nodes_need(scan, device, "/dev/dxg"))
            TEXT_COPY(device->apis, "cuda dxg");
        return;
    }

    if (streq(device->module, "nvidia")) {
        int64_t minor = read_information(scan, device);

        scan_check(scan, nvidia_take_instances(device, minor));
        read_driver_version(scan, device);
        device->lacks_nodes = !has_nodes(scan, device, minor);
        device_apply_loss(device, &device->vendor_source);
        diagnose_install(scan, device);
        if (device->ready)
            offer_cuda(scan, device, minor);
    } else if (device->ready) {
        diagnose_other_driver(scan, device);
    }
    if (device->ready)
        nodes_offer_drm(scan, device);
}

static void sample(struct sampler *sampler)
{
    if (!device_backend(sampler->device)) {
        sample_plain(sampler);
        return;
    }

    /* Thor's clock is not in NVML. */
    sampler_read_shared_memory(sampler);
    if (device_is_integrated(sampler->device) && sampler_wants(sampler, GROUP_LOAD))
        sampler_read(sampler, "/sys/class/devfreq/gpu-gpc-0/cur_freq", 1000000, METRIC_CLOCK);
}

static int add_variables(json_object *devices, struct strv *variables)
{
    /* Indexes count the fastest card first, unless the order is fixed. */
    int r = environment_add_list(variables, "CUDA_VISIBLE_DEVICES", devices);

    keep_error(&r, strv_add(variables, "CUDA_DEVICE_ORDER=PCI_BUS_ID"));
    return keep_error(&r,
                      strv_add_words(variables,
                                     "__NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia "
                                     "__VK_LAYER_NV_optimus=NVIDIA_only"));
}

const struct driver driver_nvidia = {
    .vendor = "nvidia",
    .kind = "gpu_discrete",
    .name = "NVIDIA GPU",
    .modules = "nvidia",
    .out_of_tree = true,
    .sample = sample,
    .autosuspend_usec = 10 * USEC_PER_SEC, /* two idle checks, 5 s apart */
    .pci_models = models,
    .pci_vendors = { 0x10de },
    .pci_classes = PCI_DISPLAYS,
    .cure = "Install NVIDIA's driver, then run: sudo modprobe nvidia",
    .class = "drm",
    .narrows_when_idle = true,
    .check = nvidia_check,
    .reset_command = "nvidia-smi --gpu-reset -i",
    .probe = probe,
    .module_files = "nvidia_current nvidia_current_open nvidia_open nvidia_open_current "
                    "nvidia_tesla nvidia_tesla_[0-9][0-9][0-9] nvidia_legacy_[0-9]*[0-9]xx",
    .choose_module = nvidia_choose_module,
    .diagnose = nvidia_diagnose,
    .other_modules = "nouveau",
    .without_mesa = "nvidia",
    .other_nodes = "/dev/nvidia*",
    .chip_limits = { "nouveau", "max", "emergency" },
    .backend = &nvml,
    .enumerate = find_in_list,
    .add_variables = add_variables,
};
