#include "probe/accel/link.h"

enum { WIDEST_LINK = 32 };

struct hop {
    int64_t gen, width;
};

static int64_t link_generation(struct root *root, const char *path)
{
    static const char *const speeds[] = { "2.5", "5", "8", "16", "32", "64", "128" };
    char line[64];

    if (ROOT_READ_LINE(root, path, line) == 0)
        FOREACH (speed, speeds)
            if (startswith(line, TEXT("%s ", *speed)) || startswith(line, TEXT("%s.0 ", *speed)))
                return speed - speeds + 1;
    return 0;
}

static struct hop read_hop(struct root *root, const char *folder)
{
    struct hop hop = { link_generation(root, TEXT("%s/max_link_speed", folder)) };

    /* A device on the chip says 0 or 255. */
    if (root_read_int(root, TEXT("%s/max_link_width", folder), &hop.width) < 0 || hop.width < 0 ||
        hop.width > WIDEST_LINK)
        hop.width = 0;
    return hop;
}

/* The ports of QEMU, VMware and VirtualBox carry nothing, and claim what they like. */
static bool is_emulated(struct root *root, const char *folder)
{
    char vendor[16];

    return ROOT_READ_LINE(root, TEXT("%s/vendor", folder), vendor) == 0 &&
           text_has_word("0x1b36 0x15ad 0x80ee", vendor);
}

static int64_t least_known(int64_t a, int64_t b)
{
    return a && b ? MIN(a, b) : a ?: b;
}

static void narrow(struct scan *scan, struct device *device, const char *folder, int hops)
{
    struct hop hop = read_hop(scan->root, folder);
    bool narrows = hop.gen < device->pcie_gen || hop.width < device->pcie_width;

    if ((hops < device->driver->inner_links && hop.gen == 1 && hop.width == 1) ||
        (hops && (narrows || !device->pcie_gen) && is_emulated(scan->root, folder)))
        return;
    /* A Thunderbolt tunnel has four true lanes, and says 2.5 GT/s whatever it carries. */
    if (hops && device->removable && hop.gen == 1)
        hop.gen = 0;
    device->pcie_gen = least_known(device->pcie_gen, hop.gen);
    device->pcie_width = least_known(device->pcie_width, hop.width);
}

void link_read(struct scan *scan, struct device *device)
{
    char path[TEXT_SIZE], bus_id[32];

    narrow(scan, device, device->path, 0);
    /* With no link of its own it is on the chip, whatever bridge it is shown behind. */
    if ((!device->pcie_gen && !device->pcie_width && !device->driver->inner_links) ||
        root_resolve(scan->root, device->path, path) < 0)
        return;
    for (int hops = 1; strrchr(path, '/'); hops++) {
        *strrchr(path, '/') = '\0';
        if (bus_id_parse(basename(path), bus_id))
            narrow(scan, device, path, hops);
    }
}
