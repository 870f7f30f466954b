#include "device/pcie.h"

#include <inttypes.h>

enum { WIDEST_LINK = 32 };

#define HOP(device, hop) PCI_HOP(&(device)->pci_path, hop)

static bool has_vendor(struct root *root, const char *folder, const char *vendors)
{
    char vendor[16];

    return ROOT_READ_LINE(root, TEXT("%s/vendor", folder), vendor) == 0 &&
           text_has_word(vendors, vendor);
}

/* The ports of QEMU, VMware and VirtualBox carry nothing, and claim what they like. */
static bool is_emulated(struct root *root, const char *folder)
{
    return has_vendor(root, folder, "0x1b36 0x15ad 0x80ee") ||
           root_line_is(root, "/sys/class/dmi/id/product_name", "VirtualBox");
}

/* Where root ports have the card's vendor too, only the count tells them from its own switch. */
static bool is_on_the_card(struct root *root, const struct device *device, size_t hop,
                           size_t length)
{
    size_t inner = (size_t)device->driver->inner_links;

    return (!inner || (hop <= inner && length > inner + 1)) && device->driver->bridge_vendor &&
           has_vendor(root, HOP(device, hop), device->driver->bridge_vendor);
}

void pcie_find_path(struct root *root, struct device *device)
{
    size_t hop = 1;

    pci_path_read(root, device->path, &device->pci_path);

    size_t length = pci_path_length(&device->pci_path);
    while (hop < length && is_on_the_card(root, device, hop, length))
        hop++;
    device->pci_path.port = hop < length ? (int64_t)hop : 0;
}

/* A guest's virtual function has all ones only in its ids. */
int pcie_is_off_the_bus(struct root *root, const struct device *device)
{
    unsigned char header[16];
    int size = device->path[0] && device->pci_id[0]
                   ? root_read_start(root, DEVICE_FILE(device, "config"), header, sizeof header)
                   : 0;

    for (int i = 0; i < size; i++)
        if (header[i] != 0xff)
            return 0;
    return size >= 4 ? 1 : -ENODATA;
}

/* These two give 0 for what is unknown. */
static int64_t read_generation(struct root *root, const char *folder, const char *name)
{
    static const int64_t speeds[] = { 2, 5, 8, 16, 32, 64, 128 }; /* whole GT/s */
    char line[64];

    if (ROOT_READ_LINE(root, TEXT("%s/%s", folder, name), line) == 0)
        FOREACH (speed, speeds)
            if (strtoll(line, NULL, 10) == *speed)
                return speed - speeds + 1;
    return 0;
}

static int64_t read_width(struct root *root, const char *folder, const char *name)
{
    int64_t width = 0;

    /* A device on the chip says 0 or 255. */
    root_read_int(root, TEXT("%s/%s", folder, name), &width);
    return width > 0 && width <= WIDEST_LINK ? width : 0;
}

static int64_t least_known(int64_t a, int64_t b)
{
    return a && b ? MIN(a, b) : a ?: b;
}

static void narrow_to(struct root *root, struct device *device, const char *folder, size_t hop)
{
    int64_t gen = read_generation(root, folder, "max_link_speed");
    int64_t width = read_width(root, folder, "max_link_width");
    bool narrows = gen < device->pcie_gen || width < device->pcie_width;

    if ((hop < (size_t)device->driver->inner_links && gen == 1 && width == 1) ||
        (hop && (narrows || !device->pcie_gen) && is_emulated(root, folder)))
        return;

    /* A Thunderbolt tunnel has four true lanes, and says 2.5 GT/s whatever it carries. */
    device->pcie_gen =
        least_known(device->pcie_gen, hop && device->removable && gen == 1 ? 0 : gen);
    device->pcie_width = least_known(device->pcie_width, width);
}

void pcie_read_best_link(struct root *root, struct device *device)
{
    narrow_to(root, device, device->path, 0);

    /* With no link of its own it is on the chip, whatever bridge it is shown behind. */
    if (device->pcie_gen || device->pcie_width || device->driver->inner_links)
        for (size_t hop = 1, length = pci_path_length(&device->pci_path); hop < length; hop++)
            narrow_to(root, device, HOP(device, hop), hop);
}

void pcie_sample_link(struct sampler *sampler)
{
    const struct device *device = sampler->device;
    size_t top = (size_t)MAX(device->pci_path.port - 1, 0);
    const char *folder = top ? HOP(device, top) : device->path;

    /* Within a chip there is no link. And in a guest a card's switch is hidden, so its GPU lies. */
    if (!device->bus_id[0] || device_is_integrated(device) || (device->driver->inner_links && !top))
        return;
    sample_set(&sampler->sample, METRIC_LINK_GEN,
               read_generation(sampler->root, folder, "current_link_speed"));
    sample_set(&sampler->sample, METRIC_LINK_WIDTH,
               read_width(sampler->root, folder, "current_link_width"));
}

static int64_t count_in(const char *text, const char *name)
{
    int64_t count = text_field_int(text, name, ' ');

    return MIN(MAX(count, 0), INT64_MAX / 64);
}

/* Left out are requests that software had no business making, and what a reset or a pull causes. */
static void sample_errors(struct sampler *sampler, size_t hops, const char *file, const char *total,
                          enum metric metric)
{
    for (size_t hop = 0; hop < hops; hop++) {
        cleanup(freep) char *text = NULL;

        if (root_read_text(sampler->root, TEXT("%s/%s", HOP(sampler->device, hop), file), &text) <
            0)
            continue;

        int64_t harmless = count_in(text, "UnsupReq") + count_in(text, "ACSViol") +
                           count_in(text, "NonFatalErr") + count_in(text, "SDES");
        sample_set(&sampler->sample, metric,
                   sample_get(&sampler->sample, metric) + MAX(count_in(text, total) - harmless, 0));
    }
}

/* An external port has also counted for whatever was plugged into it before. */
size_t pcie_error_hops(const struct device *device)
{
    const struct pci_path *path = &device->pci_path;

    return path->port && device->removable ? (size_t)path->port : pci_path_length(path);
}

/* The lanes that both ends of the link above hop `lower` have, or 0 if that is unknown. */
static int64_t read_allowed(struct root *root, const struct device *device, size_t lower)
{
    if (is_emulated(root, HOP(device, lower + 1)))
        return 0;

    int64_t below = read_width(root, HOP(device, lower), "max_link_width");
    int64_t above = read_width(root, HOP(device, lower + 1), "max_link_width");
    return MIN(below, above);
}

/* Some cards narrow their link while idle. */
static bool must_be_wide_now(struct sampler *sampler)
{
    const char *file = sampler->device->driver->busy_file;
    int64_t percent = 0;

    if (file && !sampler->quiet)
        root_read_int(sampler->root, DEVICE_FILE(sampler->device, file), &percent);
    return !file || percent >= PCIE_BUSY_PERCENT;
}

/* The slot's link, and then each switch's uplink, which need be no wider than what is below it. */
static void sample_width(struct sampler *sampler, size_t port)
{
    const struct device *device = sampler->device;
    size_t length = pci_path_length(&device->pci_path);
    int64_t wanted = read_width(sampler->root, HOP(device, port - 1), "max_link_width");

    /* Such a chip also comes on M.2 modules with keys B+M or A+E, which wire two of its lanes. */
    if (wanted == 4 && streq(device->kind, "ai_card"))
        wanted = 2;

    for (size_t lower = port - 1; lower + 1 < length; lower += 2) {
        int64_t width = read_width(sampler->root, HOP(device, lower), "current_link_width");
        int64_t allowed = read_allowed(sampler->root, device, lower);
        bool is_uplink = lower >= port;

        if (!is_uplink && (!width || !wanted || (!allowed && width < wanted)))
            return;
        wanted = MIN(wanted, allowed);
        if (!width || width >= wanted)
            continue;
        if (!must_be_wide_now(sampler))
            return;

        sample_set(&sampler->sample, METRIC_NARROW_WIDTH, width);
        sample_set(&sampler->sample, METRIC_NARROW_GEN,
                   read_generation(sampler->root, HOP(device, lower), "current_link_speed"));
        sample_set_text(
            &sampler->sample, METRIC_NARROW_LINK,
            TEXT("x%" PRId64 " of x%" PRId64 "%s", width, wanted,
                 is_uplink ? TEXT(", above the switch %s", basename(HOP(device, lower))) : ""));
        return;
    }
    sample_set(&sampler->sample, METRIC_NARROW_WIDTH, 0);
}

void pcie_sample_counters(struct sampler *sampler)
{
    const struct device *device = sampler->device;
    size_t hops = pcie_error_hops(device), port = (size_t)device->pci_path.port;

    sample_errors(sampler, hops, "aer_dev_fatal", "TOTAL_ERR_FATAL", METRIC_AER_FATAL);
    if (device->is_nic)
        return;
    sample_errors(sampler, hops, "aer_dev_correctable", "TOTAL_ERR_COR", METRIC_AER_CORRECTED);

    /* Above the slot, a transaction that was lost may have been any neighbour's. */
    sample_errors(sampler, port ? MIN(hops, port + 1) : hops, "aer_dev_nonfatal",
                  "TOTAL_ERR_NONFATAL", METRIC_AER_NONFATAL);

    /* Laptops and enclosures wire fewer lanes than their chips have, and no file says how many. */
    if (port && !device->in_portable && !device->removable && !device_is_integrated(device))
        sample_width(sampler, port);
}
