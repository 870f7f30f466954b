/* What stands in the way when a GPU reads or writes another PCIe device's memory. */
#include "cli/diagnose/acs.h"
#include "cli/diagnose/doctor.h"
#include "cli/diagnose/machine.h"
#include "device/pci_path.h"
#include "device/pm.h"

/* Guests need both the IOMMU and ACS, and so do Arm's servers. */
static bool isolation_is_optional(struct doctor *doctor)
{
    if (machine_is_guest(doctor->root, doctor->machine))
        FIND(doctor, RESULT_SKIP, "In a virtual machine, this is up to the host.");
    else if (!doc_is(doctor->machine, "arch", "x86_64") ||
             machine_is_laptop(doctor->root, doctor->machine))
        FIND(doctor, RESULT_SKIP, "This matters only on x86 servers and workstations.");
    return !doctor->has_found;
}

/* RCCL asks for pass-through even where xGMI joins the cards, except on a Cray. */
static bool rccl_wants_pass_through(struct doctor *doctor, json_object *gpu)
{
    char product[128] = "";

    ROOT_READ_LINE(doctor->root, "/sys/class/dmi/id/product_name", product);
    return accelerator_has_api(gpu, "rocm") && doc_length(doc_get(gpu, "peers")) &&
           !strcasestr(product, "cray");
}

static void warn_of_translation(struct doctor *doctor, json_object *gpu, const char *type,
                                size_t count)
{
    json_object *peer = gpu_pcie_peer(doctor->machine, gpu);

    FIND(doctor, RESULT_WARN,
         TEXT("The IOMMU translates (%s) for %s%s, which %s. Such traffic can then hang, or be "
              "corrupted without an error.",
              type, TITLE(gpu), count > 1 ? TEXT(" and %zu more", count - 1) : "",
              peer ? TEXT("reaches %s over PCIe", TITLE(peer)) : "RCCL joins to other GPUs"),
         "Boot with iommu=pt, and if jobs still hang, with amd_iommu=off or intel_iommu=off. Both "
         "give up the protection from devices' DMA, and \"off\" also passing devices to guests. "
         "Until then, set NCCL_P2P_DISABLE=1, which is slower.",
         record_id(gpu));
}

void check_iommu(struct doctor *doctor)
{
    size_t concerned = 0, translated = 0, grouped = 0, unknown = 0;
    json_object *first = NULL;
    char type[16], first_type[16];

    if (!isolation_is_optional(doctor))
        return;
    DOC_FOREACH (gpu, profile_devices(doctor->machine)) {
        if (!gpu_pcie_peer(doctor->machine, gpu) && !rccl_wants_pass_through(doctor, gpu))
            continue;
        concerned++;
        if (!root_exists(doctor->root, PCI_FILE(gpu, "iommu_group")))
            continue;
        grouped++;
        if (ROOT_READ_LINE(doctor->root, PCI_FILE(gpu, "iommu_group/type"), type) < 0) {
            unknown++;
        } else if (startswith(type, "DMA") && !translated++) {
            first = gpu;
            TEXT_COPY(first_type, type);
        }
    }
    if (translated)
        warn_of_translation(doctor, first, first_type, translated);
    else if (!concerned)
        FIND(doctor, RESULT_SKIP, "No GPU reaches another GPU or an RDMA card over PCIe.");
    else if (unknown)
        FIND(doctor, RESULT_SKIP, "The kernel does not say whether the IOMMU translates.");
    else if (grouped)
        FIND(doctor, RESULT_PASS, "The IOMMU passes the GPUs' traffic through.");
    else if (root_exists(doctor->root, "/sys/kernel/iommu_groups") || root_is_live(doctor->root))
        FIND(doctor, RESULT_PASS, "The IOMMU is off for the GPUs.");
    else
        FIND(doctor, RESULT_SKIP, "The snapshot shows no IOMMU.");
}

enum { PORT_LIST_SIZE = 2048 };

/* 0 if the port has no ACS. -EACCES if the read is cut short, as it is for all but root. */
static int read_acs_control(struct root *root, const char *bus_id)
{
    unsigned char config[CONFIG_SIZE];
    int size = root_read_start(root, TEXT(PCI_FOLDER "/%s/config", bus_id), config, sizeof config);

    if (size <= EXTENDED_START)
        return -EACCES;

    size_t at = acs_find(config, (size_t)size);
    return at ? config[at + ACS_CONTROL] : 0;
}

/* Adds the ports that lead from the switch that both are on down to `device`. */
static void add_ports(struct doctor *doctor, json_object *device, json_object *other,
                      struct strv *ports)
{
    struct pci_path own, theirs;
    size_t meeting = 1;

    pci_path_read(doctor->root, PCI_FILE(device, "."), &own);
    pci_path_read(doctor->root, PCI_FILE(other, "."), &theirs);

    size_t length = pci_path_length(&own);
    while (meeting < length && !startswith(theirs.folder, TEXT("%s/", PCI_HOP(&own, meeting))))
        meeting++;
    /* The last hop is a root port. The switch inside a Radeon has no peer below it. */
    for (size_t hop = 1; meeting + 1 < length && hop < meeting; hop++)
        if (!root_line_is(doctor->root, TEXT("%s/vendor", PCI_HOP(&own, hop)), "0x1002"))
            keep_error(&doctor->failure, strv_add(ports, basename(PCI_HOP(&own, hop))));
}

static struct strv find_ports(struct doctor *doctor)
{
    struct strv ports = { 0 };

    DOC_FOREACH (gpu, profile_devices(doctor->machine)) {
        DOC_FOREACH (other, profile_devices(doctor->machine))
            if (gpu_is_pcie_peer(gpu, other))
                add_ports(doctor, gpu, other, &ports);
        DOC_FOREACH (nic, profile_nics(doctor->machine)) {
            if (!gpu_is_pcie_peer(gpu, nic))
                continue;
            add_ports(doctor, gpu, nic, &ports);
            add_ports(doctor, nic, gpu, &ports);
        }
    }
    strv_sort_unique(&ports);
    return ports;
}

static bool passes_devices_through(struct root *root)
{
    cleanup(strv_clear) struct strv names = root_list(root, "/sys/bus/pci/drivers/vfio-pci", "");
    char bus_id[32];

    STRV_FOREACH (name, &names)
        if (bus_id_parse(name, bus_id) &&
            root_exists(root, TEXT("/sys/bus/pci/drivers/vfio-pci/%s", name)))
            return true;
    return false;
}

static void warn_of_acs(struct doctor *doctor, const char *ports, size_t count)
{
    char cure[PORT_LIST_SIZE + TEXT_SIZE];
    const char *first = TEXT("%.*s", (int)strcspn(ports, ";"), ports);

    FIND(doctor, RESULT_WARN,
         TEXT("ACS on the switch port %s%s sends the GPUs' peer traffic round by the CPU, which "
              "slows it and can hang jobs.",
              first, count > 1 ? TEXT(" and %zu more", count - 1) : ""),
         TEXT_FORMAT(
             cure,
             "Turn ACS off in the firmware, which weakens the isolation of devices. Or, "
             "until a reboot, run for each port: sudo setpci -s %s ECAP_ACS+0x6.w=0000. Or boot "
             "with \"pci=disable_acs_redir=%s\".",
             first, ports),
         TEXT("pci-%s", first));
}

static void judge_ports(struct doctor *doctor, const struct strv *ports)
{
    size_t unread = 0, asleep = 0, redirecting = 0;
    char list[PORT_LIST_SIZE] = "";
    bool has_iommu = false;

    STRV_FOREACH (port, ports) {
        bool sleeps = pm_is_suspended(doctor->root, TEXT(PCI_FOLDER "/%s", port));
        int control = sleeps ? 0 : read_acs_control(doctor->root, port);

        asleep += sleeps;
        unread += control < 0;
        has_iommu |= root_exists(doctor->root, TEXT(PCI_FOLDER "/%s/iommu_group", port));
        if (control > 0 && control & (ACS_REQUEST_REDIRECT | ACS_COMPLETION_REDIRECT) &&
            !(control & ACS_DIRECT_TRANSLATED)) {
            text_append(list, sizeof list, ";", port);
            redirecting++;
        }
    }
    if (redirecting)
        warn_of_acs(doctor, list, redirecting);
    else if (unread)
        FIND(doctor, RESULT_SKIP,
             TEXT("Only root can see whether ACS is on at the switch ports between peers%s.",
                  has_iommu ? ". That is likely, since an IOMMU is in use" : ""),
             "Run: sudo hwprobectl doctor acs");
    else if (asleep)
        FIND(doctor, RESULT_SKIP, "A switch port between peers is asleep, and was not woken.");
    else
        FIND(doctor, RESULT_PASS,
             TEXT("None of the %zu switch ports between peers redirects them.", ports->count));
}

void check_acs(struct doctor *doctor)
{
    if (!isolation_is_optional(doctor))
        return;

    cleanup(strv_clear) struct strv ports = find_ports(doctor);
    if (!ports.count)
        FIND(doctor, RESULT_SKIP, "No GPU shares a PCIe switch with a peer.");
    else if (passes_devices_through(doctor->root))
        FIND(doctor, RESULT_SKIP, "This host passes devices to guests, which needs ACS.");
    else
        judge_ports(doctor, &ports);
}

static const char *find_peer_module(struct root *root, const char *vendor)
{
    static const struct {
        const char *vendor, *name, *file;
    } modules[] = {
        { "nvidia", "nvidia_peermem", "/sys/module/nvidia_peermem/version" },
        { "nvidia", "nv_peer_mem", "/sys/kernel/mm/memory_peers/nv_mem/version" },
        { "nvidia", "nv_peer_mem", "/sys/kernel/mm/memory_peers/nv_mem_nc/version" },
        { "amd", "amdkfd", "/sys/kernel/mm/memory_peers/amdkfd/version" },
        { "amd", "amdkfd", "/sys/kernel/memory_peers/amdkfd/version" },
        { "amd", "amdkfd", "/sys/memory_peers/amdkfd/version" },
    };

    FOREACH (module, modules)
        if (streq(module->vendor, vendor) && root_exists(root, module->file))
            return module->name;
    return NULL;
}

static void judge_gpudirect(struct doctor *doctor, json_object *gpu, json_object *nic)
{
    const char *module = find_peer_module(doctor->root, doc_string(gpu, "vendor"));
    char driver[TEXT_SIZE] = "", kernel[128] = "";

    ROOT_READ_LINE(doctor->root, "/proc/driver/nvidia/version", driver);
    ROOT_READ_LINE(doctor->root, "/proc/sys/kernel/osrelease", kernel);

    bool is_open = strstr(driver, "Open Kernel Module");
    if (module)
        FIND(doctor, RESULT_PASS, TEXT("RDMA cards reach the GPUs' memory through %s.", module));
    else if (is_open && strverscmp(kernel, "5.12") >= 0 && accelerator_is_from(gpu, "nvidia"))
        FIND(doctor, RESULT_PASS, "RDMA cards can reach the GPUs' memory through dma-buf.");
    /* Red Hat's kernels are newer than their numbers, and AMD's driver leaves no trace. */
    else if (!accelerator_is_from(gpu, "nvidia") || !*driver ||
             (is_open && (!*kernel || strstr(kernel, ".el8"))))
        FIND(doctor, RESULT_SKIP,
             "No peer memory module is loaded, and no file says whether dma-buf stands in.",
             "Run a job with NCCL_DEBUG=INFO, and look for GDRDMA in its log.");
    else
        FIND(doctor, RESULT_WARN,
             TEXT("%s cannot reach the memory of %s: nvidia_peermem is not loaded, and dma-buf "
                  "needs %s. Traffic between nodes is copied through RAM, at a fraction of the "
                  "speed and with no error.",
                  doc_string(nic, "name"), TITLE(gpu),
                  is_open ? "Linux 5.12" : "the open kernel module"),
             "Use NVIDIA's open kernel module (Turing or later) on Linux 5.12 or later. Or run at "
             "each boot: sudo modprobe nvidia-peermem, which needs NVIDIA's own RDMA drivers.");
}

void check_gpudirect(struct doctor *doctor)
{
    json_object *nic = machine_working_nic(doctor->machine, FABRIC_KINDS);

    DOC_FOREACH (gpu, profile_devices(doctor->machine))
        if (nic && gpu_does_peer_dma(gpu) && !doctor->has_found)
            judge_gpudirect(doctor, gpu, nic);
    FIND_IF_NONE(doctor, RESULT_SKIP,
                 "This check is only for a data-centre GPU and an active InfiniBand or RoCE port.");
}
