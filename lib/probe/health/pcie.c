#include "probe/health/pcie.h"

#include <inttypes.h>

#include "util/number.h"
#include "util/pci_address.h"

enum { MOST_HOPS = 12, WIDEST_LINK = 32, VENDOR_QEMU = 0x1b36, VENDOR_VMWARE = 0x15ad };

/* The folders above a device: itself, the card's own bridges, its slot's port, and any switches. */
struct path {
    char hops[MOST_HOPS][TEXT_SIZE];
    size_t count;
    size_t port; /* which of them is the slot's; 0 if none is */
};

static unsigned read_id(struct root *root, const char *folder, const char *name)
{
    uint64_t id = 0;

    root_read_hex(root, TEXT("%s/%s", folder, name), &id);
    return (unsigned)id;
}

static void climb(struct checkup *checkup, struct path *path)
{
    char folder[TEXT_SIZE], bus_id[32];

    if (root_resolve(checkup->root, checkup->folder, folder) < 0)
        return;
    text_format(path->hops[path->count++], TEXT_SIZE, "%s", folder);
    for (char *slash; path->count < MOST_HOPS && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (!bus_id_parse(basename(folder), bus_id))
            return;
        text_format(path->hops[path->count++], TEXT_SIZE, "%s", folder);
    }
}

static size_t find_port(struct root *root, const struct care *care, const struct path *path)
{
    for (size_t i = 1; i < path->count; i++)
        if (!care->is_own_bridge || !care->is_own_bridge(read_id(root, path->hops[i], "vendor"),
                                                         read_id(root, path->hops[i], "device")))
            return i;
    return 0;
}

void pcie_note_root_port(struct checkup *checkup)
{
    struct path path = { 0 };

    climb(checkup, &path);
    if (path.count > 1)
        checkup_keep(checkup, doc_set_string(checkup->result, "root_port",
                                             basename(path.hops[path.count - 1])));
}

static int64_t count_in(const char *text, const char *name)
{
    char value[32];
    int64_t count;

    return text_field(text, name, ' ', value, sizeof value) && parse_int(value, &count) == 0
               ? MIN(MAX(count, 0), INT64_MAX / 8)
               : 0;
}

/*
 * The errors that one file counts along the path, or -1 if no hop has it. Left out are requests
 * that software had no business making, and what a port sees when its card is pulled or reset.
 */
static int64_t count_errors(struct root *root, const struct path *path, size_t hops,
                            const char *file, const char *total)
{
    int64_t sum = -1;

    for (size_t i = 0; i < hops; i++) {
        cleanup(freep) char *text = NULL;

        if (root_read_text(root, TEXT("%s/%s", path->hops[i], file), &text) < 0)
            continue;

        int64_t harmless = count_in(text, "UnsupReq") + count_in(text, "ACSViol") +
                           count_in(text, "NonFatalErr") + count_in(text, "SDES");
        sum = MAX(sum, 0) + MAX(count_in(text, total) - harmless, 0);
    }
    return sum;
}

static void check_errors(struct checkup *checkup, const struct path *path)
{
    /* An external port has also counted for whatever was plugged into it before. */
    size_t hops = path->port && doc_bool(checkup->device, "removable") ? path->port : path->count;
    /* Above the slot, a transaction that was lost may have been any neighbour's. */
    size_t own_hops = path->port ? MIN(hops, path->port + 1) : hops;
    json_object *ports = json_object_new_array();
    struct root *root = checkup->root;
    int64_t count;

    for (size_t i = 1; i < hops; i++)
        checkup_keep(checkup, doc_append(ports, doc_new_string(basename(path->hops[i]))));
    checkup_keep(checkup, doc_set(checkup->result, "ports", ports));

    if ((count = count_errors(root, path, hops, "aer_dev_correctable", "TOTAL_ERR_COR")) >= 0)
        checkup_rate(checkup, FINDING_PCIE_ERROR_RATE, count, USUAL_ERROR_LIMIT);
    if ((count = count_errors(root, path, own_hops, "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL")) >= 0)
        checkup_total(checkup, FINDING_PCIE_UNCORRECTED, count, "AER");
    if ((count = count_errors(root, path, hops, "aer_dev_fatal", "TOTAL_ERR_FATAL")) >= 0)
        checkup_total(checkup, FINDING_PCIE_FATAL, count, "AER");
}

/* 0 if it is unknown. */
static int64_t read_width(struct root *root, const char *folder, const char *name)
{
    int64_t width = 0;

    root_read_int(root, TEXT("%s/%s", folder, name), &width);
    return width > 0 && width <= WIDEST_LINK ? width : 0;
}

/* The lanes that both ends of the link above hop `lower` have, or 0 if that is unknown. */
static int64_t read_allowed(struct root *root, const struct path *path, size_t lower)
{
    const char *port = path->hops[lower + 1];
    unsigned vendor = read_id(root, port, "vendor");

    /* A guest's made-up port says nothing of the host's slot. */
    if (vendor == VENDOR_QEMU || vendor == VENDOR_VMWARE)
        return 0;

    int64_t below = read_width(root, path->hops[lower], "max_link_width");
    int64_t above = read_width(root, port, "max_link_width");
    return MIN(below, above);
}

/* The lanes that the card can use, or 0 if that is unknown. */
static int64_t read_wanted(struct checkup *checkup, const struct path *path)
{
    int64_t most = read_width(checkup->root, path->hops[path->port - 1], "max_link_width");

    /* Such a chip also comes on M.2 modules with keys B+M or A+E, which wire two of its lanes. */
    return most == 4 && doc_is(checkup->device, "kind", "ai_card") ? 2 : most;
}

/* The slot's link, and then each switch's uplink, which need be no wider than what is below it. */
static void check_width(struct checkup *checkup, const struct care *care, const struct path *path)
{
    int64_t wanted = read_wanted(checkup, path);

    for (size_t lower = path->port - 1; lower + 1 < path->count; lower += 2) {
        int64_t width = read_width(checkup->root, path->hops[lower], "current_link_width");
        int64_t allowed = read_allowed(checkup->root, path, lower);
        bool is_uplink = lower >= path->port;

        if (!is_uplink && (!width || !wanted || (!allowed && width < wanted)))
            return;
        wanted = MIN(wanted, allowed);
        if (!width || width >= wanted)
            continue;
        if (!care->is_busy || care->is_busy(checkup))
            checkup_state(
                checkup, FINDING_LINK_NARROW, width,
                TEXT("x%" PRId64 " of x%" PRId64 "%s", width, wanted,
                     is_uplink ? TEXT(", above the switch %s", basename(path->hops[lower])) : ""));
        return;
    }
    checkup_state(checkup, FINDING_LINK_NARROW, 0, NULL);
}

void pcie_check(struct checkup *checkup, const struct care *care, bool is_portable)
{
    struct path path = { 0 };

    climb(checkup, &path);
    path.port = find_port(checkup->root, care, &path);
    check_errors(checkup, &path);
    /* Laptops and enclosures wire fewer lanes than their chips have, and no file says how many. */
    if (path.port && !is_portable && !doc_bool(checkup->device, "removable") &&
        !doc_is(checkup->device, "kind", "gpu_integrated"))
        check_width(checkup, care, &path);
}

/* Only of the classes that accelerators have: displays, coprocessors and processing accelerators.
 */
static bool parse_arrival(const char *message, struct log_message *parsed)
{
    static const struct log_phrase phrases[] = {
        { "?????:????? type 00 class 0x03*" },
        { "?????:????? type 00 class 0x0b40*" },
        { "?????:????? type 00 class 0x12*" },
        { 0 },
    };

    return parsed->arrived = log_match(message, phrases, parsed);
}

/*
 * The kernel limits the rate of these lines, and they do not say which error it was. So all but a
 * fatal one are only notices, and the counters decide.
 */
bool pcie_parse_log(const char *line, struct log_message *parsed)
{
    static const struct log_phrase phrases[] = {
        { "Correct*", FINDING_LINK_NOTICE, .detail = "PCIe, corrected" },
        { "Uncorrect* (Non-Fatal)*", FINDING_LINK_NOTICE, .detail = "PCIe, not fatal" },
        { "Uncorrect* (Fatal)*", FINDING_PCIE_FATAL, .detail = "AER" },
        { 0 },
    };
    const char *message = log_skip_device(line, NULL, parsed->bus_id);

    if (startswith(line, "pci ") && parse_arrival(message, parsed))
        return true;
    message = log_skip(message, "AER: ") ?: message;
    return log_match(log_skip(message, "PCIe Bus Error: severity="), phrases, parsed);
}
