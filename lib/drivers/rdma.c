/* Network cards for jobs that span machines: all that the RDMA core lists, and Slingshot. */
#include "device/drivers.h"
#include "device/ports.h"
#include "device/scan.h"
#include "util/pci_address.h"

#define SLINGSHOT_IDS "17db:0501 1590:0371"
#define CONNECTX_7 "15b3:1021"

static const char *read_ids(struct root *root, const char *folder, const char *prefix,
                            char ids[TEXT_SIZE])
{
    uint64_t vendor = 0, model = 0;

    root_read_hex(root, TEXT("%s/%svendor", folder, prefix), &vendor);
    root_read_hex(root, TEXT("%s/%sdevice", folder, prefix), &model);
    return text_format(ids, TEXT_SIZE, "%04x:%04x", (uint16_t)vendor, (uint16_t)model);
}

#define READ_IDS(root, folder, prefix) read_ids(root, folder, prefix, (char[TEXT_SIZE]){ 0 })

/* `folder` is its PCI function's. A software device has none. */
static struct device *add(struct scan *scan, const char *folder, const char *name)
{
    char bus_id[32];
    bool is_pci = bus_id_parse(basename(folder), bus_id);
    bool has_own_address = is_pci && !devices_find(&scan->devices, TEXT("pci-%s", bus_id));
    struct device *nic = scan_add(scan, &driver_rdma, "",
                                  has_own_address ? TEXT("pci-%s", bus_id) : TEXT("rdma-%s", name),
                                  is_pci ? folder : "");

    if (!nic)
        return NULL;
    TEXT_COPY(nic->name, name);
    nic->is_nic = nic->for_jobs = true;
    nic->bound = *name;
    if (is_pci) {
        const char *ids = READ_IDS(scan->root, folder, "");

        nic->vendor_id = (unsigned)strtoul(ids, NULL, 16);
        nic->device_id = (unsigned)strtoul(ids + strlen("0000:"), NULL, 16);
        TEXT_COPY(nic->bus_id, bus_id);
        device_read_module(scan, nic);
        pci_path_read(scan->root, folder, &nic->pci_path);
    }
    return nic;
}

static const char *kind_of(struct root *root, const struct device *nic, const char *folder)
{
    enum { AMAZON = 0x1d0f, NODE_RNIC = 4 };
    char type[32] = "";

    ROOT_READ_LINE(root, TEXT("%s/node_type", folder), type);
    if (nic->vendor_id == AMAZON)
        return "efa";
    if (strtol(type, NULL, 10) == NODE_RNIC)
        return "iwarp";
    return root_line_is(root, TEXT("%s/ports/1/link_layer", folder), "Ethernet") ? "roce"
                                                                                 : "infiniband";
}

/* None of these files asks the card's firmware, as those of its ports do. */
static void add_rdma_device(struct scan *scan, const char *name)
{
    const char *folder = TEXT(RDMA_FOLDER "/%s", name);
    char parent[TEXT_SIZE] = "", firmware[64] = "", board[64] = "";

    root_resolve(scan->root, TEXT("%s/device", folder), parent);
    /* On their host, virtual functions and sub-functions come, go and stay down. */
    if (root_exists(scan->root, TEXT("%s/device/physfn", folder)) ||
        root_exists(scan->root, TEXT("%s/device/sfnum", folder)))
        return;

    struct device *nic = add(scan, parent, name);
    if (!nic)
        return;
    ROOT_READ_LINE(scan->root, TEXT("%s/fw_ver", folder), firmware);
    ROOT_READ_LINE(scan->root, TEXT("%s/board_id", folder), board);
    nic->has_ports = true;
    scan_check(scan, doc_set_string(nic->extras, "kind", kind_of(scan->root, nic, folder))
                         ?: doc_set_known_string(nic->extras, "firmware", firmware)
                         ?: doc_set_known_string(nic->extras, "board_id", board));
}

static void add_slingshot(struct scan *scan, const char *folder)
{
    cleanup(strv_clear) struct strv names = root_list(scan->root, TEXT("%s/net", folder), "");
    struct device *nic = names.count && !root_exists(scan->root, TEXT("%s/physfn", folder))
                             ? add(scan, folder, names.items[0])
                             : NULL;

    if (nic)
        scan_check(scan, doc_set_string(nic->extras, "kind", "slingshot"));
}

static bool is_same_card(const struct device *one, const struct device *other)
{
    return other->is_nic && other->name[0] && bus_id_same_slot(one->bus_id, other->bus_id);
}

/* The ports of one card share one RDMA device while their interfaces are bonded. */
static bool is_bonded(const struct scan *scan, const struct device *nic)
{
    cleanup(strv_clear) struct strv names = root_list(scan->root, DEVICE_FILE(nic, "net"), "");
    bool has_master =
        names.count && root_exists(scan->root, TEXT("%s/net/%s/master", nic->path, names.items[0]));

    DEVICE_FOREACH (other, &scan->devices)
        if (is_same_card(nic, other) && (has_master || strstr(other->name, "bond")))
            return true;
    return false;
}

/*
 * A function that had an RDMA device and has none now is not missing. A guest may have it, or a
 * bond may have joined it to its neighbour. Otherwise its ports are down.
 */
static void add_remembered(struct scan *scan, const char *id, const char *ids)
{
    const char *folder = TEXT(PCI_FOLDER "/%s", startswith(id, "pci-") ?: id);
    struct device *nic =
        !devices_find(&scan->devices, id) && streq(READ_IDS(scan->root, folder, ""), ids)
            ? add(scan, folder, "")
            : NULL;

    if (nic)
        nic->for_jobs = !strstr(nic->module, "vfio") && !streq(nic->module, "pci-stub") &&
                        !is_bonded(scan, nic);
}

static void enumerate(struct scan *scan)
{
    cleanup(strv_clear) struct strv names = root_list(scan->root, RDMA_FOLDER, "");

    STRV_FOREACH (name, &names)
        add_rdma_device(scan, name);
    STRV_FOREACH (folder, &scan->network_functions)
        if (text_has_word(SLINGSHOT_IDS, READ_IDS(scan->root, folder, "")))
            add_slingshot(scan, folder);
    DOC_FOREACH (nic, scan->remembered_nics)
        add_remembered(scan, record_id(nic), doc_string(nic, "pci_id"));
}

/*
 * HGX boards since the B200 manage their NVSwitches through a ConnectX-7 on a narrow link. Its VPD
 * says so, but only to root, and slowly. No ConnectX-7 that is sold as a card has so few lanes.
 */
static bool manages_switches(struct root *root, const struct device *nic)
{
    char vpd[1024];
    int64_t lanes = 0;

    if (!streq(nic->pci_id, CONNECTX_7) || !doc_is(nic->extras, "kind", "infiniband"))
        return false;
    if (!nic->pm.suspended)
        root_read_int(root, DEVICE_FILE(nic, "max_link_width"), &lanes);
    if (lanes > 4)
        return false;
    if (lanes > 0 || streq(READ_IDS(root, nic->path, "subsystem_"), "15b3:0087"))
        return true;

    int size =
        nic->pm.suspended ? 0 : root_read_start(root, DEVICE_FILE(nic, "vpd"), vpd, sizeof vpd);
    return size > 0 && memmem(vpd, (size_t)size, VPD_SWITCH_MANAGER, strlen(VPD_SWITCH_MANAGER));
}

static void probe(struct scan *scan, struct device *nic)
{
    int64_t lanes = 0;

    if (nic->pcie_width)
        root_read_int(scan->root, DEVICE_FILE(nic, "current_link_width"), &lanes);
    scan_check(scan, doc_set_known_int(nic->extras, "pcie_lanes", MIN(lanes, nic->pcie_width)));
    /* Hyper-V takes a guest's accelerated Ethernet away whenever it services the host. */
    nic->removable |= strstr(nic->pci_path.folder, "/VMBUS") && doc_is(nic->extras, "kind", "roce");
    if (manages_switches(scan->root, nic))
        DEVICE_FOREACH (other, &scan->devices)
            if (is_same_card(nic, other))
                other->for_jobs = false;
}

const struct driver driver_rdma = {
    .vendor = "unknown",
    .kind = "nic",
    .name = "RDMA",
    .subsystems = "infiniband",
    .enumerate = enumerate,
    .probe = probe,
};
