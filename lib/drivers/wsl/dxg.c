/* WSL's virtual adapter, which hides the GPU behind it. */
#include "device/plain.h"

#define NAME "WSL virtual GPU"

/* There is no /dev/kfd under WSL: ROCm goes through /dev/dxg, with a library for that. */
static bool has_rocm(struct scan *scan)
{
    json_object *in_windows = doc_get(scan->answers, "windows");
    bool may_have_radeon = !doc_length(in_windows);

    DOC_FOREACH (record, in_windows)
        may_have_radeon |= startswith(doc_string(record, "pci_id"), "1002:") != NULL;
    return may_have_radeon && root_exists(scan->root, "/usr/lib/wsl/lib/libdxcore.so") &&
           (root_exists(scan->root, "/opt/rocm/lib/librocdxg.so") ||
            root_exists(scan->root, "/opt/rocm/lib/librocdxg.so.1"));
}

static bool is_vendor_listed(struct scan *scan, const char *vendor)
{
    SCAN_FOREACH (other, scan)
        if (streq(other->vendor, vendor))
            return true;
    return false;
}

/* Each GPU that a vendor's library has listed is also one of the nameless adapters. */
static bool is_listed_by_name(const struct scan *scan, const struct device *adapter)
{
    size_t listed = 0, adapters = 0, place = 0;

    DEVICE_FOREACH (other, &scan->devices) {
        const struct backend *backend = other->driver->backend;

        place = other == adapter ? adapters : place;
        adapters += other->driver == adapter->driver;
        listed += backend && streq(other->source, backend->name) && !other->is_card_list;
    }
    return place < listed;
}

/* WSL's adapter hides its vendor. Windows puts libcuda there only for an NVIDIA GPU. */
static void probe(struct scan *scan, struct device *device)
{
    device->ignored = is_listed_by_name(scan, device);

    /* The node is all that there is to its driver. */
    if (!device->bound && root_exists(scan->root, "/dev/dxg")) {
        device->reason = REASON_NONE;
        device->cause = CAUSE_NONE;
        device->ready = true;
    }
    probe_plain(scan, device);

    if (!device->apis[0])
        return;
    if (!is_vendor_listed(scan, "nvidia") &&
        root_exists(scan->root, "/usr/lib/wsl/lib/libcuda.so.1")) {
        TEXT_COPY(device->vendor, "nvidia");
        TEXT_COPY(device->apis, "cuda dxg");
    } else if (!is_vendor_listed(scan, "amd") && has_rocm(scan)) {
        TEXT_COPY(device->vendor, "amd");
        TEXT_COPY(device->apis, "rocm dxg");
    }
}

// clang-format off
static const struct pci_model models[] = {
    { 0x1414, 0x008a, 0x008a, NAME },
    { 0x1414, 0x008e, 0x008e, NAME },
    { 0 },
};
// clang-format on

const struct driver driver_dxg = {
    .vendor = "unknown",
    .kind = "gpu_virtual",
    .name = NAME,
    .modules = "dxgkrnl",
    .pci_models = models,
    .api = "dxg",
    .shared_nodes = "/dev/dxg",
    .probe = probe,
};
