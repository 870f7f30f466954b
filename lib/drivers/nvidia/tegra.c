/* Jetsons. NVML knows little or nothing of them, but the SoC says it all. */
#include <strings.h>

#include "device/drivers.h"
#include "device/nodes.h"
#include "device/sampler.h"
#include "device/soc.h"
#include "drivers/nvidia/nvidia.h"
#include "host/host.h"
#include "host/memory.h"

#define ID "platform-tegra-gpu"

enum { THOR_PCI_ID = 0x2b00 };

static const struct soc {
    const char *compatible; /* of the machine */
    const char *gpu;        /* words: the compatibles of its GPU */
    const char *name;
    int chip_id;
    int capability;
    int multiprocessors; /* 0 where the modules differ */
} socs[] = {
    { "nvidia,tegra124", "nvidia,tegra124-gk20a nvidia,gk20a", "NVIDIA Tegra K1", 0x40, 32, 1 },
    { "nvidia,tegra210", "nvidia,tegra210-gm20b nvidia,gm20b", "NVIDIA Tegra X1", 0x21, 53 },
    { "nvidia,tegra186", "nvidia,tegra186-gp10b nvidia,gp10b", "NVIDIA Tegra X2", 0x18, 62, 2 },
    { "nvidia,tegra194", "nvidia,gv11b", "NVIDIA Xavier", 0x19, 72 },
    { "nvidia,tegra234", "nvidia,ga10b", "NVIDIA Orin", 0x23, 87 },
    { "nvidia,tegra264", "", "NVIDIA Thor", 0x26, 110 },
};

/* Newest first. On JetPack 5 only `power` is there until the GPU has been used. */
static const char *const control_nodes[] = {
    "/dev/nvgpu/igpu0/ctrl",
    "/dev/nvgpu/igpu0/power",
    "/dev/nvhost-ctrl-gpu",
    "/dev/nvhost-gpu",
};

static const struct soc *find_soc(const struct strv *compatible)
{
    FOREACH (soc, socs)
        STRV_FOREACH (name, compatible)
            if (startswith(name, soc->compatible) || text_has_word(soc->gpu, name))
                return soc;
    return NULL;
}

static bool family_is_tegra(struct scan *scan)
{
    char family[32];

    return ROOT_READ_LINE(scan->root, "/sys/devices/soc0/family", family) == 0 &&
           strncasecmp(family, "tegra", strlen("tegra")) == 0;
}

/* A container has no device tree, but still has this. */
static const struct soc *find_soc_by_id(struct scan *scan)
{
    int64_t id;

    if (family_is_tegra(scan) && root_read_int(scan->root, "/sys/devices/soc0/soc_id", &id) == 0)
        FOREACH (soc, socs)
            if (soc->chip_id == id)
                return soc;
    return NULL;
}

/* Its family is Tegra too, and it boots by ACPI, so that no device tree tells. */
static bool is_grace(struct scan *scan)
{
    char id[32];

    return ROOT_READ_LINE(scan->root, "/sys/devices/soc0/soc_id", id) == 0 &&
           text_has_word("36 jep106:036b:0241", id);
}

static bool is_jetson(struct scan *scan, const struct strv *compatible)
{
    bool has_card = false;

    STRV_FOREACH (name, compatible)
        if (startswith(name, "nvidia,tegra")) /* but not Grace, nor those before CUDA */
            return !text_has_word("nvidia,tegra20 nvidia,tegra30 nvidia,tegra114 nvidia,tegra241",
                                  name);

    /* GB10 and Grace Hopper share chips and software with the Jetsons, and are none. */
    SCAN_FOREACH (device, scan) {
        if (device->driver == &driver_nvidia && device_is_integrated(device))
            return device->device_id == THOR_PCI_ID;
        has_card |= device->driver == &driver_nvidia;
    }
    if (has_card)
        return find_soc_by_id(scan);
    return root_exists(scan->root, "/etc/nv_tegra_release") ||
           (family_is_tegra(scan) && !is_grace(scan));
}

static bool is_gpu_of(const struct soc *soc, const struct strv *compatible)
{
    STRV_FOREACH (name, compatible)
        if (text_has_word(soc->gpu, name))
            return true;
    return false;
}

/* The GPU's own platform device, if the tree has it. It also names the SoC. */
static const struct soc *find_platform_gpu(struct root *root, char ret_folder[TEXT_SIZE])
{
    cleanup(strv_clear) struct strv names = root_list(root, PLATFORM_FOLDER, "");

    STRV_FOREACH (name, &names) {
        const char *path = TEXT(PLATFORM_FOLDER "/%s", name);
        cleanup(strv_clear) struct strv compatible = soc_compatible(root, path);

        FOREACH (soc, socs) {
            if (is_gpu_of(soc, &compatible)) {
                text_format(ret_folder, TEXT_SIZE, "%s", path);
                return soc;
            }
        }
    }
    return NULL;
}

static bool locate(struct root *root, char ret_folder[TEXT_SIZE])
{
    return find_platform_gpu(root, ret_folder);
}

static const char *control_node(struct scan *scan)
{
    FOREACH (node, control_nodes)
        if (root_exists(scan->root, *node))
            return *node;
    return NULL;
}

static void find_jetson(struct scan *scan)
{
    cleanup(strv_clear) struct strv compatible = host_compatible(scan->root, NULL);
    const struct soc *soc = find_soc(&compatible);
    struct device *gpu = NULL;

    if (!is_jetson(scan, &compatible))
        return;

    /* From Thor on the GPU is a PCI device under the usual driver. */
    SCAN_FOREACH (device, scan)
        if (device->driver == &driver_nvidia && device->device_id == THOR_PCI_ID)
            gpu = device;
    if (gpu) {
        TEXT_COPY(gpu->source, "tegra");
        nvidia_set_capability(gpu, socs[ELEMENTS(socs) - 1].capability);
        return;
    }

    gpu = scan_add(scan, &driver_tegra, "tegra", ID, "");
    if (!gpu)
        return;
    soc = find_platform_gpu(scan->root, gpu->path) ?: soc ?: find_soc_by_id(scan);
    if (gpu->path[0]) {
        device_read_module(scan, gpu);
        nodes_claim(scan, gpu);
    }
    gpu->bound |= control_node(scan) != NULL;
    TEXT_COPY(gpu->name, soc ? soc->name : driver_tegra.name);
    if (soc) {
        nvidia_set_capability(gpu, soc->capability);
        gpu->compute_units = soc->multiprocessors;
    }
}

static void probe(struct scan *scan, struct device *device)
{
    device->mem_bytes = scan->ram_bytes;
    if (!device->ready)
        return;
    if (streq(device->module, "nouveau")) {
        nodes_offer_drm(scan, device);
        device_set_cause(device, REASON_NO_DRIVER, CAUSE_WRONG_DRIVER,
                         "CUDA needs the nvgpu driver, and nouveau has this GPU. %s",
                         driver_tegra.cure);
    } else if (nodes_need(scan, device, control_node(scan) ?: control_nodes[0])) {
        TEXT_COPY(device->apis, "cuda");
    }
}

static void read_gpu_zone(struct sampler *sampler)
{
    cleanup(strv_clear) struct strv zones =
        root_list_numbered(sampler->root, THERMAL_FOLDER, "thermal_zone");
    char type[32];

    STRV_FOREACH (zone, &zones)
        if (ROOT_READ_LINE(sampler->root, TEXT(THERMAL_FOLDER "/%s/type", zone), type) == 0 &&
            startswith(text_lower(type), "gpu-therm"))
            sampler_read(sampler, TEXT(THERMAL_FOLDER "/%s/temp", zone), 1, METRIC_TEMP);
}

/* There is no power: the board's rails feed the GPU together with the CPU or the rest of the SoC.
 */
static void sample(struct sampler *sampler)
{
    sample_set(&sampler->sample, METRIC_MEM_USED,
               memory_read_meminfo(sampler->root, "NvMapMemUsed"));
    sampler_read_shared_memory(sampler);
    if (!sampler_wants(sampler, GROUP_LOAD))
        return;
    if (sampler->device->path[0])
        sampler_read(sampler, SAMPLER_FILE(sampler, "load"), 10, METRIC_BUSY);
    sampler_read_devfreq(sampler);
    read_gpu_zone(sampler);
}

const struct driver driver_tegra = {
    .vendor = "nvidia",
    .kind = "gpu_integrated",
    .name = "NVIDIA Jetson GPU",
    .modules = "nvgpu gk20a",
    .sample = sample,
    .quiet_files = QUIET_MEMORY,
    .cure = "Install NVIDIA's Jetson Linux packages, then run: sudo modprobe nvgpu",
    .firmware = "nvidia/ga10b ga10b nvidia/gv11b gv11b nvidia/gp10b gp10b nvidia/gm20b gm20b "
                "tegra21x tegra12x nvidia/gk20a",
    .firmware_package = "nvidia-l4t-firmware",
    .probe = probe,
    .other_nodes = "/dev/nvgpu/igpu0/ctrl /dev/nvgpu/igpu0/power /dev/nvhost-*",
    .subsystems = "nvidia-gpu",
    .enumerate = find_jetson,
    .fixed_id = ID,
    .locate = locate,
};
