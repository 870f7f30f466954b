/* How devices reach each other: from sysfs, and in the vendors' own words. */
#include "cli/diagnose/report.h"
#include "util/pci_address.h"

enum { TAB_WIDTH = 8, MOST_VENDOR_LINES = 400 };

struct bus_position {
    char path[TEXT_SIZE]; /* below /sys/devices, ending in a slash */
    int64_t numa_node;    /* or -1 */
};

struct places {
    struct bus_position *items;
    size_t count;
};

static void places_clear(struct places *places)
{
    free(places->items);
}

static int depth(const char *path)
{
    int slashes = 0;

    for (; *path; path++)
        slashes += *path == '/';
    return slashes;
}

/* In the words of nvidia-smi, which the other vendors have taken up. */
static const char *link_between(const struct bus_position *a, const struct bus_position *b,
                                bool one_node)
{
    size_t shared = 0, last = 0;
    char bus_id[32];

    if (a == b)
        return "X";
    for (size_t i = 0; a->path[i] && a->path[i] == b->path[i]; i++)
        if (a->path[i] == '/') {
            last = shared;
            shared = i + 1;
        }

    const char *meeting = TEXT("%.*s", (int)(shared - last - 1), a->path + last);
    /* One switch is two levels: the port that faces the device, and the device. */
    if (bus_id_parse(meeting, bus_id))
        return depth(a->path + shared) <= 2 && depth(b->path + shared) <= 2 ? "PIX" : "PXB";
    if (startswith(meeting, "pci") && strchr(meeting, ':'))
        return "PHB";
    return one_node || (a->numa_node >= 0 && a->numa_node == b->numa_node) ? "NODE" : "SYS";
}

static void add_device(struct report *report, json_object *devices, struct places *places,
                       const char *name, const char *link)
{
    struct bus_position place = { .numa_node = -1 };
    char path[TEXT_SIZE], cpus[TEXT_SIZE] = "", bus_id[32];

    if (root_resolve(report->root, link, path) < 0 || !bus_id_parse(basename(path), bus_id))
        return;
    if (array_grow(&places->items, places->count, sizeof place) < 0) {
        report->failure = -ENOMEM;
        return;
    }
    TEXT_FORMAT(place.path, "%s/", path);
    root_read_int(report->root, TEXT("%s/numa_node", path), &place.numa_node);
    ROOT_READ_LINE(report->root, TEXT("%s/local_cpulist", path), cpus);
    places->items[places->count++] = place;

    json_object *device = json_object_new_object();
    report_set(report, device, "name", name);
    report_set(report, device, "bus_id", bus_id);
    if (place.numa_node >= 0)
        keep_error(&report->failure, doc_set_int(device, "numa_node", place.numa_node));
    report_set(report, device, "cpus", cpus);
    keep_error(&report->failure, doc_append(devices, device));
}

void report_topology(struct report *report)
{
    cleanup(places_clear) struct places places = { 0 };
    json_object *devices = report_list(report, "topology");
    bool one_node = doc_int(report->profile, "numa_nodes") == 1;

    if (!report->root)
        return;
    DOC_FOREACH (device, profile_devices(report->profile))
        add_device(report, devices, &places, doc_string(device, "name"),
                   TEXT("/sys/bus/pci/devices/%s", doc_string(device, "bus_id")));

    /* RDMA adapters are what collectives leave the machine by. */
    cleanup(strv_clear) struct strv adapters = root_list(report->root, "/sys/class/infiniband", "");
    STRV_FOREACH (name, &adapters)
        add_device(report, devices, &places, name, TEXT("/sys/class/infiniband/%s/device", name));

    for (size_t a = 0; a < places.count; a++) {
        json_object *links = json_object_new_array();

        for (size_t b = 0; b < places.count; b++)
            keep_error(&report->failure,
                       doc_append(links, doc_new_string(link_between(&places.items[a],
                                                                     &places.items[b], one_node))));
        keep_error(&report->failure, doc_set(doc_at(devices, a), "links", links));
    }
}

static json_object *new_line_without_tabs(const char *line)
{
    cleanup(freep) char *wide = malloc(TAB_WIDTH * strlen(line) + 1);
    size_t used = 0;

    if (!wide)
        return NULL;
    for (; *line; line++)
        do
            wide[used++] = (char)(*line == '\t' ? ' ' : *line);
        while (*line == '\t' && used % TAB_WIDTH);
    while (used && strchr(" \r", wide[used - 1]))
        used--;
    wide[used] = '\0';
    return doc_new_string(wide);
}

static bool add_vendor(struct report *report, const char *const *argv)
{
    cleanup(answer_clear) struct answer answer = { 0 };
    char command[TEXT_SIZE] = "";

    bool answered = outside_ask(argv, &answer);
    if (answer.code == -ENOENT)
        return false;
    for (const char *const *word = argv; *word; word++)
        text_append(command, sizeof command, " ", *word);

    json_object *entry = json_object_new_object(), *lines = json_object_new_array();
    for (char *cursor = answer.text, *line;
         answered && doc_length(lines) < MOST_VENDOR_LINES && (line = text_next_line(&cursor));)
        keep_error(&report->failure, doc_append(lines, new_line_without_tabs(line)));
    report_set(report, entry, "command", command);
    report_set(report, entry, "problem", answer.problem);
    keep_error(&report->failure, doc_set(entry, "lines", lines));
    keep_error(&report->failure, doc_append(report_list(report, "vendor_topology"), entry));
    return answered;
}

static bool has_sleeper(const struct report *report, const char *vendor)
{
    DOC_FOREACH (device, profile_devices(report->profile))
        if (accelerator_is_from(device, vendor) && doc_bool(device, "asleep"))
            return true;
    return false;
}

void report_vendor_topology(struct report *report)
{
    report_list(report, "vendor_topology");
    if (!has_sleeper(report, "nvidia"))
        add_vendor(report, ARGV("nvidia-smi", "topo", "-m"));
    if (!has_sleeper(report, "amd"))
        add_vendor(report, ARGV("rocm-smi", "--showtopo"));
    /* Only with Kunlun's cards, since Intel has a tool of the same name. */
    if (doc_length(doc_get(report->doc, "kunlun")) &&
        !add_vendor(report, ARGV("xpu-smi", "topo", "-m")))
        add_vendor(report, ARGV("xpu_smi", "topo", "-m"));
}
